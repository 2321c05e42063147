import pandas as pd
import pytest

import fastslow as fs


def test_the_usual_names_win_over_look_alikes(read):
    trials = read("subject,id,item_id,item,acc,resp,latency,rt\n1,2,3,4,0,1,5,6\n1,2,3,7,0,1,5,6\n")
    assert trials.frame.iloc[0].tolist() == ["2", "4", 1, 6]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,item,acc,correct,rt\n1,a,1,1,2\n", "could be 'acc' and 'correct'"),
        ("id,item,resp,correct,rt\n1,a,yes,0,2\n", "could be 'resp' and 'correct'"),
        ("id,subject,item,rt\n1,a,x,2\n2,a,y,2\n", "could be 'id' and 'subject'"),
        ("child,cond,rt\n1,a,2\n2,a,3\n", "If it is 'child'"),
        ("id,item,correct,time\n1,a,1,2.5\n", "Name it with rt=.*'time'"),
        ("Y1,Y2,Y3,RT1,RT2\n1,1,1,2,2\n", "'Y3' but no 'RT3'"),
        ("Y1,Y2,X1,X2,RT1,RT2\n1,1,0,0,2,2\n", "could be 'Y{item}' and 'X{item}'"),
        ("Y1,Y2,RT1,RT2\n1,1,2,2\n1,7,2,2\n", "line 3, column 'Y2'"),
    ],
)
def test_what_could_be_meant_in_two_ways_is_asked(text, message, read):
    with pytest.raises(fs.DataError, match=message):
        read(text)


def test_a_doubtful_column_stops_only_an_analysis_that_needs_it(read):
    trials = read("id,item,resp,rt,response,choice,group\n1,a,1,2,x,y,\n1,b,0,3,x,y,g\n")
    scored = trials.without(trials.rt > 2, "a test")
    assert (len(trials), len(scored)) == (2, 1)
    assert "Trials of" in repr(trials)
    with pytest.raises(fs.DataError, match="could be 'response' and 'choice'"):
        scored.require("answer", purpose="This")
    with pytest.raises(fs.DataError, match="line 2, column 'group'"):
        scored.has("group")


def test_a_column_can_be_turned_off(read):
    assert list(read("id,acc,rt\n1,55,2\n", correct="none").frame) == ["person", "rt"]


def test_one_participants_file(read):
    assert read("block,cond,rt\n1,a,1\n2,b,2\n").frame["person"].tolist() == ["1", "1"]


def test_our_own_output_reads_back(frame, read):
    extra = {"condition": "c", "group": "g", "answer": [None, "4", "x", ""], "time": "2024-01-31"}
    trials = fs.read_trials(frame.assign(**extra))
    assert len(trials.frame.columns) == 8
    pd.testing.assert_frame_equal(read(trials.to_frame().to_csv()).frame, trials.frame)


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("Year,Y1,Y2,RT2,RT1", {}),
        ("score,acc_1,acc_2,rt_2,rt_1", {}),
        ("age,1_correct,2_correct,2_time,1_time", {}),
        ("age,1,2,2_RT,1_RT", {}),
        ("good,good1,good2,ms2,ms1", {"correct": "Good{item}", "rt": "ms{item}"}),
    ],
)
def test_wide_files(header, options, read):
    trials = read(f"{header}\n20,1,0,2,1\n30,,,,\n,,,,\n40,0,1,4,3\n", **options)
    assert trials.frame.to_dict("list") == {
        "person": ["1", "1", "3", "3"],
        "item": ["1", "2", "1", "2"],
        "correct": [1, 0, 0, 1],
        "rt": [1, 2, 3, 4],
    }
    assert trials.ledger.left_out == {"missing": 2}


def test_a_wide_file_with_persons_groups_and_a_filter(read):
    trials = read("id,group,Y1,Y2,RT1,RT2\na,x,1,0,1,2\nb,y,0,1,3,4\n", where=["id=b", "item=2"])
    assert trials.frame.to_numpy().tolist() == [["b", "2", 1, 4, "y"]]


def test_in_a_folder_the_file_name_stands_in_for_the_person(write, tmp_path):
    write("cond,rt\nx,1.5\n", "a.csv")
    write("RT;Cond\n2,5;y\n", "site/a.csv")
    write("About the study", "README.txt")
    write("junk", ".hidden.csv")
    trials = fs.read_trials(tmp_path)
    assert trials.frame.to_numpy().tolist() == [["a", 1.5, "x"], ["site/a", 2.5, "y"]]
    assert "README.txt" in " ".join(trials.ledger.notes)
    write("cond,rt\nx,1.6\n", "a.csv")
    assert fs.read_trials(tmp_path).ledger.checksum != trials.ledger.checksum


def test_two_files_become_one_person_only_on_request(write, tmp_path):
    for name in "ab":
        write("subject_nr,rt\n0,1\n", f"{name}.csv")
    with pytest.raises(fs.DataError, match=r"'0' is in both .*a.csv and .*b.csv"):
        fs.read_trials(tmp_path)
    assert list(fs.read_trials(tmp_path, person="{file}").labels("person")) == ["a", "b"]
    assert list(fs.read_trials(tmp_path, person="subject_nr").labels("person")) == ["0"]


@pytest.mark.parametrize(
    ("second", "message"),
    [("item,rt\nx,1\n", "b.csv has no column 'resp'"), ("item,resp,rt\nx,9,1\n", "b.csv, line 2")],
)
def test_a_folders_error_names_the_file(second, message, write, tmp_path):
    write("item,resp,rt\nx,1,1\n", "a.csv")
    write(second, "b.csv")
    with pytest.raises(fs.DataError, match=message):
        fs.read_trials(tmp_path)


def test_a_partitioned_log_has_its_keys_as_columns(frame, tmp_path, check_clean):
    frame.to_parquet(tmp_path / "log", partition_cols=["item"])
    whole = fs.read_trials(tmp_path / "log")
    check_clean(fs.Trials(whole.frame.sort_values(["person", "item"], ascending=[True, False])))


@pytest.mark.parametrize(
    ("name", "options", "read", "used", "persons"),
    [
        ("chess.csv", {"missing": {"correct": [9], "rt": [10000]}}, 10_360, 10_240, 256),
        ("matrices.csv", {}, 25_344, 24_867, 1584),
        ("cloze_log.csv", {}, 55_122, 55_122, 478),
        ("faces.csv", {}, 7200, 7193, 6),
        ("dot_motion.csv", {}, 15_818, 15_818, 19),
        ("opensesame", {"correct": "correct", "where": "practice=no"}, 704, 640, 2),
        ("eprime_export.txt", {"correct": "Crave.ACC", "rt": "Crave.RT"}, 72, 6, 1),
    ],
)
def test_real_files(name, options, read, used, persons, shared):
    trials = fs.read_trials(shared / "data" / name, **options)
    assert (trials.ledger.read, trials.ledger.used, len(trials)) == (read, used, used)
    assert trials.frame["person"].nunique() == persons


def test_a_data_frame_has_a_checksum_of_its_trials():
    frame = fs.simulate("cim", "log", persons=5, seed=1).to_frame()
    changed = frame.assign(item=frame["item"].cat.rename_categories(lambda label: f"q{label}"))
    frames = frame, frame.assign(unused=1), changed, frame.assign(rt=frame["rt"] + 0.1)
    first, same, *others = (fs.read_trials(own).ledger.checksum for own in frames)
    assert len(first) == 64 and first == same and first not in others
