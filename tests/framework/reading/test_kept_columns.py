import numpy as np
import pandas as pd
import pytest

import fastslow as fs

LOG = """\
id;instruction;kind;age;site;rt
2;speed;word;21,5;007;3
1;care;word;NA;12;1
1;speed;nonword;999;12;2
1;;word;30;12;4
"""


def test_further_columns_are_numbers_or_labels_in_the_order_of_the_rows(read):
    frame = read(LOG, keep=["age", "site", "instruction"], missing={"age": 999}).frame
    assert frame["rt"].tolist() == [3, 1, 2, 4]
    np.testing.assert_array_equal(frame["age"], [21.5, np.nan, np.nan, 30])
    assert frame["site"].tolist() == ["007", "12", "12", "12"]
    assert frame["instruction"].cat.codes.tolist() == [1, 0, 1, -1]
    with pytest.raises(fs.DataError, match="Did you mean 'age'"):
        read(LOG, keep="aeg")


def test_a_wide_files_columns_about_persons(read):
    frame = read("Y1,Y2,RT1,RT2,elo\n1,0,2,3,1500\n1,1,,4,1900\n", keep="elo").frame
    assert frame["elo"].tolist() == [1500, 1500, 1900]


def test_the_condition_may_be_a_crossing(read):
    trials = read(LOG, condition=["instruction", "kind"])
    assert trials.frame["condition"].tolist() == ["speed/word", "care/word", "speed/nonword"]
    assert trials.frame["kind"].tolist() == ["word", "word", "nonword"]
    assert trials.ledger.left_out == {"missing": 1}


def test_a_deadline_and_a_threshold_from_columns():
    frame = fs.simulate("cim", persons=200, items=2, seed=1).to_frame()
    frame = frame.assign(limit=np.tile([12, 18], 200), cut=np.tile([5, 8], 200))
    by_name = fs.compare(frame, ["cim"], deadline="limit", split="cut")
    by_item = fs.compare(frame, ["cim"], deadline={1: 12, 2: 18}, split={1: 5, 2: 8})
    pd.testing.assert_frame_equal(by_name.table, by_item.table)
    assert by_name.ledger.left_out["timed out"] == (frame["rt"] >= frame["limit"]).sum()
    with pytest.raises(fs.DataError, match="one deadline above 0 for each item"):
        fs.compare(frame.assign(limit=range(1, 401)), deadline="limit")


def test_a_study_keeps_the_column_of_its_deadline(write, command):
    frame = fs.simulate("cim", persons=200, items=2, seed=1).to_frame()
    write(frame.assign(limit=15).to_csv())
    done = command("run", write("data: data.csv\ndeadline: limit\n", "study.yaml"))
    assert f"{(frame['rt'] >= 15).sum()} timed out" in " ".join(done.output.split())
