"""Trials, and the record of what became of each row."""
