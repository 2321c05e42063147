"""Files that the first release wrote. They are never regenerated: users have files like them."""

import json
from pathlib import Path

import pytest

import fastslow as fs

FILES = sorted(Path(__file__).with_name("format-1").glob("*.json"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_stored_result_still_opens(path):
    stored, result = json.loads(path.read_text()), fs.load(path)
    assert vars(type(result)).get("stored_as", type(result).__name__) == stored["$kind"]
    assert (result.conclusion, list(result.notes)) == (stored["conclusion"], stored["notes"])
    assert list(result.table) == list(stored["table"])
    assert str(result).startswith(stored["title"])
    for figure in result.figures():
        assert result.plot(figure).axes


def test_the_stored_comparison_has_the_papers_statistics():
    result = fs.load(Path(__file__).with_name("format-1") / "table.json")
    assert result.table["chi2"].tolist() == pytest.approx([365.24, 0.20], abs=0.005)
    assert result.ledger.used == 18_744
