"""Whole tests: the fits that estimators return, and their comparison."""

lazy from fastslow_plugins.whole_tests.comparison import WholeComparison
lazy from fastslow_plugins.whole_tests.fit import WholeFit, critical_z, linked_sets

__all__ = ["WholeComparison", "WholeFit", "critical_z", "linked_sets"]
