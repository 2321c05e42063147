"""Response times in several conditions: do they mix two strategies?"""

lazy from fastslow.specs.families import FAMILIES, Family, family_option, load_family
lazy from fastslow_plugins.mixtures.analysis import mixture
lazy from fastslow_plugins.mixtures.comparison import TimesComparison
lazy from fastslow_plugins.mixtures.fit import TimesFit
lazy from fastslow_plugins.mixtures.fixed_point_result import FixedPointEvidence
lazy from fastslow_plugins.mixtures.levels import MixtureLevels
lazy from fastslow_plugins.mixtures.mixture_result import MixtureResult
lazy from fastslow_plugins.mixtures.rule import mixture_rule
lazy from fastslow_plugins.mixtures.scenario import ExperimentScenario
lazy from fastslow_plugins.mixtures.times import Times

__all__ = [
    "FAMILIES",
    "ExperimentScenario",
    "Family",
    "FixedPointEvidence",
    "MixtureLevels",
    "MixtureResult",
    "Times",
    "TimesComparison",
    "TimesFit",
    "family_option",
    "load_family",
    "mixture",
    "mixture_rule",
]
