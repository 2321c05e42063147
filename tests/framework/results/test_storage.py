import json
import math
import sys

import attrs
import numpy as np
import pandas as pd
import pytest

import fastslow as fs
from fastslow import load
from fastslow.results.storage import to_json


def again(result, tmp_path):
    result.save(tmp_path / "result.json")
    return load(tmp_path / "result.json")


def edited(result, tmp_path, **changes):
    path = tmp_path / "edited.json"
    path.write_text(json.dumps(json.loads(to_json(result)) | changes))
    return path


def test_a_result_loads_whole(result, tmp_path):
    loaded = again(result, tmp_path)
    assert type(loaded) is type(result)
    assert (loaded.ledger, loaded.options, loaded.notes) == (
        result.ledger,
        result.options,
        result.notes,
    )
    assert loaded.versions["fastslow"] == result.versions["fastslow"]
    pd.testing.assert_frame_equal(loaded.table, result.table, check_exact=True)
    assert str(loaded) == str(result)


def test_the_file_is_strict_json_with_a_plain_table(result):
    stored = json.loads(to_json(result), parse_constant=pytest.fail)
    assert stored["table"]["p"] == [0.1 + 0.2, None, "Infinity", -1.5, 1e-300]
    assert stored["ledger"]["used"] == 1000
    assert stored["options"]["seed"] == 3


FRAMES = {
    "dtypes": pd.DataFrame(
        {
            "small": np.array([1, -2], np.int8),
            "large": [2**62 + 1, 0],
            "single": np.array([0.1, -np.inf], np.float32),
            "optional": pd.array([1, None], "Int64"),
            "optional float": pd.array([np.inf, None], "Float64"),
            "truth": [True, False],
            "optional truth": pd.array([True, None], "boolean"),
            "text": ["NaN", None],
            "mixed": pd.Series([(1, "a"), np.inf], dtype=object),
            "kind": pd.Categorical(["b", None], ["c", "b"], ordered=True),
            "numbered": pd.Categorical([3, 1]),
            "when": pd.to_datetime(["2024-01-31 12:00:00.5", None]),
            "type": ["a", "b"],
        }
    ),
    "named index": pd.DataFrame({"f": [1.5]}, pd.Index(["pair"], name="f")),
    "unnamed index": pd.DataFrame({"f": [1.5, 2.5]}, [7, 3]),
    "two levels": pd.DataFrame({"a": ["x", "y"], "b": [1, 2], "c": 0.5}).set_index(["a", "b"]),
    "odd headings": pd.DataFrame([[1, 2, 3]], columns=pd.Index([1, "1", 1], name="cell")),
    "heading levels": pd.DataFrame(
        [[1, 2]], columns=pd.MultiIndex.from_tuples([("a", "b"), ("a", "c")])
    ),
    "no rows": pd.DataFrame({"a": [1], "b": [0.5]}).iloc[:0],
}


@pytest.mark.parametrize("name", FRAMES)
def test_frames_keep_their_types_and_axes(name, result, tmp_path):
    loaded = again(attrs.evolve(result, anything=FRAMES[name]), tmp_path)
    pd.testing.assert_frame_equal(loaded.anything, FRAMES[name], check_exact=True)


def test_nested_values_keep_their_types(result, tmp_path):
    value = {
        "plain": {"type": "frame", "$types": [1, (2, -math.inf)], 3: np.float32(0.5)},
        "scalars": (np.int64(4), np.True_, None, "Infinity"),
        "nan": math.nan,
        "array": np.arange(6).reshape(2, 3),
        "result": result,
    }
    loaded = again(attrs.evolve(result, anything=value), tmp_path).anything
    assert (loaded["plain"], loaded["scalars"]) == (value["plain"], value["scalars"])
    assert math.isnan(loaded["nan"])
    np.testing.assert_array_equal(loaded["array"], value["array"], strict=True)
    assert str(loaded["result"]) == str(result)


def test_what_cannot_be_stored_is_refused_and_leaves_no_file(result, tmp_path):
    with pytest.raises(fs.FastSlowError, match="holds a set"):
        attrs.evolve(result, anything={1}).save(tmp_path / "result.json")
    assert not list(tmp_path.iterdir())


def test_an_unknown_kind_opens_as_tables_and_imports_nothing(result, tmp_path):
    loaded = load(edited(result, tmp_path, **{"$package": "this", "$kind": "Zen"}))
    assert "this" not in sys.modules
    assert "not installed" in loaded.notes[-1]
    assert list(loaded.sections()) == list(result.sections())


def test_a_field_that_was_since_dropped_is_ignored(result, tmp_path):
    assert str(load(edited(result, tmp_path, retired=1))) == str(result)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"$format": 2}, "Upgrade"),
        ({"$format": None}, "not a saved result"),
        ({"table": {"item": [], "n": [], "p": []}}, "damaged"),
        ({"$types": {}}, "damaged"),
        ({"ledger": 3}, "damaged"),
    ],
)
def test_a_bad_file_says_why(changes, message, result, tmp_path):
    with pytest.raises(fs.DataError, match=message):
        load(edited(result, tmp_path, **changes))


def test_a_file_that_is_absent_or_cut_short_says_so(result, tmp_path):
    with pytest.raises(fs.DataError, match="Cannot read"):
        load(tmp_path / "cut.json")
    (tmp_path / "cut.json").write_text(to_json(result)[:200])
    with pytest.raises(fs.DataError, match="not JSON"):
        load(tmp_path / "cut.json")


def test_long_columns_and_lists_load_whole(tmp_path):
    numbers = np.arange(100_001)
    table = pd.DataFrame({"n": numbers, "x": np.where(numbers % 7, numbers / 3, np.nan)})
    table["label"] = pd.Categorical(numbers.astype(str))
    options = {"order": tuple(range(100_001)), "weights": numbers / 2}
    loaded = again(fs.Evidence(title="Long", conclusion="", table=table, options=options), tmp_path)
    pd.testing.assert_frame_equal(loaded.table, table)
    assert loaded.options["order"] == options["order"]
    assert np.array_equal(loaded.options["weights"], options["weights"])
