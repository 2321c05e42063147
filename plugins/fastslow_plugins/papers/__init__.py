"""Recomputes the two papers."""
