"""Do accuracy and response-time data come from one process or two?"""

lazy import fastslow.experiments as experiments
lazy import fastslow.testing as testing
lazy import fastslow.wholetests as wholetests
lazy from fastslow.analyses.check import check
lazy from fastslow.analyses.compare import compare, fit
lazy from fastslow.analyses.derive import Derivation, derive
lazy from fastslow.analyses.plugins import plugins
lazy from fastslow.analyses.power import power
lazy from fastslow.analyses.simulate import simulate
lazy from fastslow.analyses.survey import survey
lazy from fastslow.analyses.testing import errors, run_test
lazy from fastslow.core.arrays import Bools, Floats, Ints
lazy from fastslow.core.components import Estimator, Model, Test
lazy from fastslow.core.errors import (
    DataError,
    FastSlowError,
    PluginError,
    SpecError,
    check_between,
    check_choice,
    check_count,
)
lazy from fastslow.core.fits import Fit, Status
lazy from fastslow.core.hooks import hookimpl
lazy from fastslow.core.parallel import one_blas_thread, parallel_map
lazy from fastslow.core.registry import Registry, installed
lazy from fastslow.data.answers import WrongAnswers
lazy from fastslow.data.batch import Data, Scenario
lazy from fastslow.data.ledger import Ledger
lazy from fastslow.data.responses import CATEGORIES, CATEGORY_NAMES, Responses, draw_categories
lazy from fastslow.data.scoring import Scoring
lazy from fastslow.data.trials import Trials
lazy from fastslow.experiments import mixture
lazy from fastslow.pairs.comparison import TableComparison
lazy from fastslow.pairs.example import example
lazy from fastslow.pairs.fits import TableFit, g2_statistic, pearson_statistic
lazy from fastslow.pairs.survey import Survey
lazy from fastslow.pairs.tables import PairTable, PairTables
lazy from fastslow.reading.counts import read_tables
lazy from fastslow.reading.trials import read_trials
lazy from fastslow.reproduction.result import reproduce
lazy from fastslow.results.references import COOMANS, VAN_MAANEN
lazy from fastslow.results.result import Evidence, Result
lazy from fastslow.results.storage import load
lazy from fastslow.results.text import listing, number_text, p_text
lazy from fastslow.simulation.power import Power
lazy from fastslow.simulation.scenarios import LogScenario, PairScenario, WholeTestScenario
lazy from fastslow.specs.formula import numeric
lazy from fastslow.specs.loglinear import LogLinear
lazy from fastslow.specs.model import SpecModel, load_spec
lazy from fastslow.studies import run_study

__all__ = [
    "CATEGORIES",
    "CATEGORY_NAMES",
    "COOMANS",
    "VAN_MAANEN",
    "Bools",
    "Data",
    "DataError",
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
    "Registry",
    "Responses",
    "Result",
    "Scenario",
    "Scoring",
    "SpecError",
    "SpecModel",
    "Status",
    "Survey",
    "TableComparison",
    "TableFit",
    "Test",
    "Trials",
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
    "simulate",
    "survey",
    "testing",
    "wholetests",
]
