"""Marginal maximum likelihood for any spec, on responses in long form."""
