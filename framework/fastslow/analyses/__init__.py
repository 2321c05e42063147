"""The functions that take users from data to a result."""
