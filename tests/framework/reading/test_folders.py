import gzip

import pandas as pd
import pyarrow.parquet
import pytest

import fastslow as fs
from fastslow.base.inputs import check_not_input

ONE = "cond,rt\nx,1.5\n"


def persons(folder, **options):
    return fs.read_trials(folder, **options).frame["person"].tolist()


def test_a_linked_subfolder_is_read_once_and_protected(write, tmp_path):
    write(ONE, "study/a.csv")
    write(ONE, "elsewhere/b.csv")
    (tmp_path / "study/site").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "study")
    assert persons(tmp_path / "study") == ["a", "site/b"]
    with pytest.raises(fs.FastSlowError, match="folder of data"):
        check_not_input(tmp_path / "elsewhere/new.csv")
    (tmp_path / "study/lost").symlink_to(tmp_path / "unmounted")
    with pytest.raises(fs.DataError, match="lost is a link that leads nowhere"):
        fs.read_trials(tmp_path / "study")


@pytest.mark.parametrize(
    ("mark", "name"), [("_delta_log/0.json", "Delta"), ("metadata/v1.metadata.json", "Iceberg")]
)
def test_a_table_that_keeps_deleted_rows_is_refused_by_name(mark, name, frame, write, tmp_path):
    write("{}", f"log/{mark}")
    frame.to_parquet(tmp_path / "log/part-0.parquet")
    for folder in (tmp_path / "log", tmp_path):
        with pytest.raises(fs.DataError, match=name):
            fs.read_trials(folder)


def test_files_without_times_are_listed(write, tmp_path):
    write(ONE, "p1.csv")
    others = {
        "stimuli.csv": "item,length\nfoo,3\n",
        "settings.json": '{"screen": [800, 600], "name": "study"}',
        "analysis.py": "cond,rt\nx,1\n",
        "report.md": "| cond | rt |\n| x | 1 |\n",
        "face.png": b"\x89PNG\r\n",
        "scan.nii.gz": gzip.compress(bytes(range(20)) * 20),
    }
    for name, content in others.items():
        write(content, name)
    trials = fs.read_trials(tmp_path)
    assert len(trials) == 1 and all(name in trials.ledger.notes[-2] for name in others)


@pytest.mark.parametrize("other", ["id,cond,tijd\n2,x,1\n", "2,x,1.5\n"])
def test_a_participants_file_is_not_skipped_for_its_header(other, write, tmp_path):
    write("id,cond,rt\n1,x,1.5\n", "a.csv")
    write(other, "b.csv")
    with pytest.raises(fs.DataError, match=r"b.csv looks like the other files"):
        fs.read_trials(tmp_path)


def test_what_reads_alone_reads_in_a_folder(write, tmp_path):
    write("cond\tlatency\nx\t500\n", "a.iqdat")
    pd.DataFrame({"cond": ["x"], "latency": [600]}).to_parquet(tmp_path / "b")
    pd.DataFrame({"cond": ["x"], "latency": [700]}).to_stata(tmp_path / "c.dta")
    assert fs.read_trials(tmp_path).rt.tolist() == [500, 600, 700]
    write(b"cond\tlatency\n\xc3\xa9\t500\xa0\n", "d.iqdat")
    with pytest.raises(fs.DataError, match=r"d.iqdat, line 2"):
        fs.read_trials(tmp_path)


def test_bids_runs_belong_to_their_person(write, tmp_path):
    events = "onset\ttrial_type\tresponse_time\n0\ta\t0.5\n2\tb\tn/a\n"
    write('{"Name": "toy"}', "dataset_description.json")
    write("participant_id\tgroup\nsub-01\tx\n", "participants.tsv")
    write(events, "derivatives/sub-01/sub-01_task-a_run-1_events.tsv")
    for person, run in [("01", 1), ("01", 2), ("02", 1)]:
        write(events, f"sub-{person}/func/sub-{person}_task-a_run-{run}_events.tsv")
    assert persons(tmp_path, condition="trial_type") == ["sub-01", "sub-01", "sub-02"]
    assert persons(tmp_path, where="run=2") == ["sub-01"]
    write(events, "sub-02/beh/sub-02_task-b_beh.tsv")
    with pytest.raises(fs.DataError, match="tasks a and b"):
        fs.read_trials(tmp_path)
    assert persons(tmp_path, where="task=b") == ["sub-02"]


def test_persons_in_the_index_of_parquet_files(tmp_path):
    for name, first in (("a", 10), ("b", 20)):
        wide = pd.DataFrame({"Y1": [1, 0], "Y2": 1, "RT1": [2.5, 3], "RT2": 4})
        wide.set_axis(pd.RangeIndex(first, first + 2, name="id")).to_parquet(tmp_path / name)
    assert persons(tmp_path)[::2] == ["10", "11", "20", "21"]
    assert persons(pyarrow.parquet.read_table(tmp_path / "b"))[::2] == ["20", "21"]


def test_files_without_a_header_are_read_by_position(write, tmp_path):
    write("a 1 0.428\nb 0 0.5\n", "p1.txt")
    write("b 1 3\n", "p2.txt")
    for source in (tmp_path, tmp_path / "p1.txt"):
        with pytest.raises(fs.DataError, match=r"no header.*3 columns by position"):
            fs.read_trials(source)
    trials = fs.read_trials(tmp_path, condition=1, correct="2", rt=3)
    rows = [["p1", 1, 0.428, "a"], ["p1", 0, 0.5, "b"], ["p2", 1, 3, "b"]]
    assert trials.frame.to_numpy().tolist() == rows
