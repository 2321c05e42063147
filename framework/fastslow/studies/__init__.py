"""A whole analysis in one YAML file."""

from fastslow.studies.running import run_study

__all__ = ["run_study"]
