"""The analyses that serve every kind of data."""

from fastslow.core.components import Analysis

_HERE = "fastslow.analyses"
COMPARE = Analysis("compare", "Compare models on any kind of data.", f"{_HERE}.compare:compare")
TEST = Analysis("test", "Run any registered test.", f"{_HERE}.run_test:run_test")
DERIVE = Analysis("derive", "Show what a spec implies.", f"{_HERE}.derive:derive", False)
SIMULATE = Analysis("simulate", "Simulate data from a model.", f"{_HERE}.simulate:simulate", False)
POWER = Analysis("power", "Find how often each test rejects.", f"{_HERE}.power:power", False)
PLUGINS = Analysis("plugins", "List what is registered.", f"{_HERE}.plugins:plugins", False)
