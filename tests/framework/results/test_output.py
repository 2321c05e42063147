"""Data are never replaced, and results never lost."""

import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import fastslow as fs
from fastslow.base.inputs import forget_inputs


@pytest.fixture
def data(tmp_path, monkeypatch):
    """A folder of participants' files and a test, which must stay as they are."""
    monkeypatch.chdir(tmp_path)
    Path("f").mkdir()
    times = fs.simulate("shift", participants=3, trials=20, seed=1).to_frame()
    for person, rows in times.groupby("person"):
        rows.to_csv(f"f/s{person}.csv", index=False)
    test = fs.simulate("cim", persons=60, items=3, seed=1).to_frame()
    test.assign(item="題" + test["item"].astype(str)).to_csv("t.csv", index=False)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.csv")}
    yield tmp_path
    assert {path: path.read_bytes() for path in before} == before
    assert len(list((tmp_path / "f").glob("*.csv"))) == 3


@pytest.mark.parametrize("output", ["f/s1.csv", "f/new.csv", "f/more/new.json", "link/s2.csv"])
def test_no_way_of_saving_reaches_a_folder_of_data(output, data, command):
    Path("link").symlink_to("f")
    with pytest.raises(fs.FastSlowError, match="Choose another name"):
        fs.mixture("f").save(output)
    Path("s.yaml").write_text("data: f\nanalysis: mixture\n")
    for words in (["run", "s.yaml"], ["mixture", "f"]):
        assert "Choose another name" in command(*words, "--output", output).stderr
    assert (
        "Choose another name"
        in command("simulate", "shift", "--like", "f", "--output", "f/s1.csv").stderr
    )


def test_a_report_may_stand_beside_the_data(data, command):
    for _ in range(2):
        assert command("mixture", "f", "--output", "f/table.tex").exit_code == 0


def test_data_are_known_from_another_folder_and_by_a_loaded_result(data):
    result = fs.survey("t.csv")
    result.save("r.json")
    os.chdir("f")
    with pytest.raises(fs.FastSlowError, match="is an input"):
        result.save(data / "t.csv")
    forget_inputs()
    with pytest.raises(fs.FastSlowError, match="is an input"):
        fs.load("../r.json").save(data / "t.csv")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--output a.csv --tables ./a.csv", "written twice"),
        ("--output a.html --report a.html", "written twice"),
        ("--tables a.docx", "its ending"),
        ("--report a.csv", "its ending"),
        ("--output t.csv/a.csv", "not a folder"),
        ("--figures t.csv", "not a folder"),
        ("--tables t.csv", "is an input"),
    ],
)
def test_outputs_are_checked_before_the_work(words, message, data, command):
    # The unknown model would be the error, had the work begun.
    assert message in command("survey", "t.csv", "--models", "none", *words.split()).stderr


def test_an_output_that_fails_costs_no_other(data, command):
    done = command("plugins", "--output", "a.png", "--output", "a.csv")
    assert done.exit_code == 2 and "no figure" in done.stderr and "cim" in done.stdout
    assert "cim" in Path("a.csv").read_text()


def test_a_result_is_saved_though_nobody_reads_the_output(data):
    reader, writer = os.pipe()
    os.close(reader)
    words = [sys.executable, "-m", "fastslow", "survey", "t.csv", "--output", "r.json"]
    subprocess.run([*words, "--format", "csv"], stdout=writer, stderr=subprocess.DEVNULL)
    os.close(writer)
    assert json.loads(Path("r.json").read_text())["$kind"] == "Survey"


def test_a_console_that_cannot_encode_a_label_shows_its_code(data):
    words = [sys.executable, "-m", "fastslow", "compare", "t.csv", "--items", "題1,題2"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*words, "--output", "r.json"], env=environment, capture_output=True)
    assert done.returncode == 0 and rb"\u984c1" in done.stdout
    assert "題1" in fs.load("r.json").title


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_a_replaced_file_keeps_its_permissions(tmp_path):
    (path := tmp_path / "private.csv").touch(0o600)
    fs.compare(fs.example()).save(path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600 and "cim" in path.read_text()
