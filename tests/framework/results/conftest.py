from typing import Any

import attrs
import numpy as np
import pandas as pd
import pytest

import fastslow as fs

LABELS = ["<script>alert(1)</script>", "=1+1", "a|b_c & 50% $x$", 'say "hi",\nZoë', "007"]


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Sample(fs.Evidence):
    anything: Any = None

    def figures(self):
        return {"by-item": lambda figure: figure.subplots().bar(LABELS, range(len(LABELS)))}


@pytest.fixture
def labels():
    return LABELS


@pytest.fixture
def result():
    """A result with awkward labels and numbers in every place that takes them."""
    table = pd.DataFrame(
        {"item": LABELS, "n": range(5), "p": [0.1 + 0.2, np.nan, np.inf, -1.5, 1e-300]}
    )
    return Sample(
        title=f"Title {LABELS[0]}",
        conclusion=f"The conclusion names {LABELS[0]}.",
        table=table,
        details={LABELS[0]: table.set_index("item")},
        notes=(LABELS[0],),
        methods="How it was done.",
        references=(fs.COOMANS,),
        options={"seed": 3, "models": ["cim", LABELS[0]], "deadline": None},
        ledger=fs.Ledger(1200, {"missing": 200}, source="x.csv", checksum="ab" * 32, notes=["Hm."]),
    )
