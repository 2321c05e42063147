"""Do accuracy and response-time data come from one process or two?"""

lazy import fastslow.experiments as experiments
lazy import fastslow.testing as testing
lazy import fastslow.wholetests as wholetests
lazy from fastslow.analyses.compare import compare, fit
lazy from fastslow.analyses.derive import derive
lazy from fastslow.analyses.load import load
lazy from fastslow.analyses.models import load_spec
lazy from fastslow.analyses.options import DataOptions
lazy from fastslow.analyses.plugins import plugins
lazy from fastslow.analyses.power import power
lazy from fastslow.analyses.power_result import Power
lazy from fastslow.analyses.run_test import run_test
lazy from fastslow.analyses.simulate import simulate
lazy from fastslow.base.arrays import Bools, Floats, Ints
lazy from fastslow.base.errors import (
    DataError,
    FastSlowError,
    PluginError,
    SpecError,
    check_between,
    check_choice,
    check_count,
)
lazy from fastslow.base.parallel import one_blas_thread, parallel_map
lazy from fastslow.conformance.check import check
lazy from fastslow.core.components import Analysis, Checker, Estimator, Supplement, Test
lazy from fastslow.core.fits import Fit, Status
lazy from fastslow.core.hooks import hookimpl
lazy from fastslow.core.kinds import DataKind
lazy from fastslow.core.model import Model
lazy from fastslow.core.registry import Registry, installed
lazy from fastslow.data.batch import Data, Scenario
lazy from fastslow.data.categories import CATEGORIES, CATEGORY_NAMES, draw_categories
lazy from fastslow.data.ledger import Ledger
lazy from fastslow.data.options import ReadOptions, ScoringOptions
lazy from fastslow.data.scoring import Scoring
lazy from fastslow.data.trials import Trials
lazy from fastslow.reading.trials import read_trials
lazy from fastslow.results.references import COOMANS, VAN_MAANEN
lazy from fastslow.results.result import Comparison, Evidence, Result
lazy from fastslow.results.text import listing, number_text, p_text
lazy from fastslow.specs.formula import numeric
lazy from fastslow.studies.running import run_study
lazy from fastslow_plugins.after_fit.scoring import score
lazy from fastslow_plugins.mixtures.analysis import mixture
lazy from fastslow_plugins.pairs.comparison import TableComparison
lazy from fastslow_plugins.pairs.count_files import read_tables
lazy from fastslow_plugins.pairs.errors import errors
lazy from fastslow_plugins.pairs.example import example
lazy from fastslow_plugins.pairs.fits import TableFit, g2_statistic, pearson_statistic
lazy from fastslow_plugins.pairs.scenario import PairScenario
lazy from fastslow_plugins.pairs.survey import survey
lazy from fastslow_plugins.pairs.survey_result import Survey
lazy from fastslow_plugins.pairs.tables import PairTable, PairTables
lazy from fastslow_plugins.pairs.wrong_answers import WrongAnswers
lazy from fastslow_plugins.papers.result import reproduce
lazy from fastslow_plugins.split_models.derive import Derivation
lazy from fastslow_plugins.split_models.loglinear import LogLinear
lazy from fastslow_plugins.split_models.model import SpecModel
lazy from fastslow_plugins.split_models.scenarios import (
    LogScenario,
    WholeTestScenario,
)
lazy from fastslow_plugins.time_models.responses import TimedResponses
lazy from fastslow_plugins.time_models.verdict import verdict
lazy from fastslow_plugins.time_models.verdict_result import Verdict
lazy from fastslow_plugins.whole_tests.responses import Responses

__all__ = [
    "CATEGORIES",
    "CATEGORY_NAMES",
    "COOMANS",
    "VAN_MAANEN",
    "Analysis",
    "Bools",
    "Checker",
    "Comparison",
    "Data",
    "DataError",
    "DataKind",
    "DataOptions",
    "Derivation",
    "Estimator",
    "Evidence",
    "FastSlowError",
    "Fit",
    "Floats",
    "Ints",
    "Ledger",
    "LogLinear",
    "LogScenario",
    "Model",
    "PairScenario",
    "PairTable",
    "PairTables",
    "PluginError",
    "Power",
    "ReadOptions",
    "Registry",
    "Responses",
    "Result",
    "Scenario",
    "Scoring",
    "ScoringOptions",
    "SpecError",
    "SpecModel",
    "Status",
    "Supplement",
    "Survey",
    "TableComparison",
    "TableFit",
    "Test",
    "TimedResponses",
    "Trials",
    "Verdict",
    "WholeTestScenario",
    "WrongAnswers",
    "check",
    "check_between",
    "check_choice",
    "check_count",
    "compare",
    "derive",
    "draw_categories",
    "errors",
    "example",
    "experiments",
    "fit",
    "g2_statistic",
    "hookimpl",
    "installed",
    "listing",
    "load",
    "load_spec",
    "mixture",
    "number_text",
    "numeric",
    "one_blas_thread",
    "p_text",
    "parallel_map",
    "pearson_statistic",
    "plugins",
    "power",
    "read_tables",
    "read_trials",
    "reproduce",
    "run_study",
    "run_test",
    "score",
    "simulate",
    "survey",
    "testing",
    "verdict",
    "wholetests",
]
