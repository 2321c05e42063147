"""Split models that need the general engine of `fastslow.marginal`.

These are specs with shared parameters, covariates, hidden outcomes or `probability` nodes, and
any spec when the persons come in groups.
"""
