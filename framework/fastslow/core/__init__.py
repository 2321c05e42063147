"""Models, estimators, tests and the registry that finds them."""
