"""Simulated pair tables, tests and practice logs, from any spec."""
