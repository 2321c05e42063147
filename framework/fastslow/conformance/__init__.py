"""The conformance kit: what must hold of any model, estimator or test."""
