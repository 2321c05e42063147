"""The built-in models, estimators and tests. They use only public names of `fastslow`."""
