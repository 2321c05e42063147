"""The built-in YAML specs, and the papers' tables to check them against."""

from pathlib import Path

FOLDER = Path(__file__).parent
