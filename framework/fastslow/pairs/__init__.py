"""Item pairs: tables, their comparison and the survey of every pair."""
