"""Response times in several conditions: do they mix two strategies?"""

lazy from fastslow.experiments.analysis import MixtureResult, mixture
lazy from fastslow.experiments.comparison import TimesComparison, TimesFit, compare_times
lazy from fastslow.experiments.evidence import FixedPointEvidence
lazy from fastslow.experiments.families import FAMILIES, Family, family_option, load_family
lazy from fastslow.experiments.rule import mixture_rule
lazy from fastslow.experiments.scenario import ExperimentScenario
lazy from fastslow.experiments.times import Times

__all__ = [
    "FAMILIES",
    "ExperimentScenario",
    "Family",
    "FixedPointEvidence",
    "MixtureResult",
    "Times",
    "TimesComparison",
    "TimesFit",
    "compare_times",
    "family_option",
    "load_family",
    "mixture",
    "mixture_rule",
]
