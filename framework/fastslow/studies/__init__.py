"""A whole analysis in one YAML file."""
