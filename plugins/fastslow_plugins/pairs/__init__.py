"""Fits and tests on the tables of item pairs."""
