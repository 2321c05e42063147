import json
import random
import shutil

import pandas as pd
import pytest
from click.testing import CliRunner

import fastslow as fs
from fastslow.cli import main

FULL = """\
title: A study
data: data/trials.csv
columns: {person: who}
missing: {correct: 9}
where: [item!=4]
trim: [0.01, 1000]
split: grand-median
analysis: survey
models: [cim, mine.yaml]
alpha: 0.01
seed: 7
options: {p: asymptotic, min-persons: 5}
outputs: [out/result.json, out/table.csv]
"""


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "data").mkdir()
    frame = fs.simulate("tree", persons=150, items=4, seed=1).to_frame()
    frame.to_csv(folder / "plain.csv", index=False)
    frame.loc[0, "correct"] = 9
    frame.rename(columns={"person": "who"}).to_csv(folder / "data" / "trials.csv", index=False)
    (folder / "mine.yaml").write_text("extends: 2p3i\n")
    return folder


@pytest.fixture
def study(template, tmp_path):
    """Writes a study beside its data, away from the working folder."""
    shutil.copytree(template, tmp_path, dirs_exist_ok=True)

    def write(text, name="study.yaml"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


def test_a_study_gives_what_the_call_gives(study, tmp_path):
    result = fs.run_study(study(FULL))
    trials = fs.read_trials(
        tmp_path / "data" / "trials.csv",
        person="who",
        missing={"correct": [9]},
        where="item!=4",
        trim=(0.01, 1000),
    )
    models = ["cim", tmp_path / "mine.yaml"]
    direct = fs.survey(trials, models, split="grand-median", p="asymptotic", alpha=0.01)
    pd.testing.assert_frame_equal(result.table, direct.table)
    assert (result.title, result.seed, result.conclusion) == ("A study", 7, direct.conclusion)
    assert result.ledger.left_out == {"filtered": 150, "missing": 1}
    assert str(fs.load(tmp_path / "out" / "result.json")) == str(result)
    assert len(pd.read_csv(tmp_path / "out" / "table.csv")) == 6


def test_tests_join_the_analysis(study, tmp_path):
    text = "data: plain.csv\nitems: [1, 2]\nanalysis: compare\nmodels: [cim, 2p3i]\n"
    text += "tests:\n  - likelihood-ratio\n  - g2: {p: asymptotic}\noutputs: [all.json, all.html]\n"
    result = fs.run_study(study(text))
    assert list(result.parts) == ["compare", "likelihood-ratio", "g2"]
    assert result.parts["g2"].table["model"].tolist() == ["cim", "2p3i"]
    assert result.parts["g2"].conclusion in result.conclusion
    assert str(fs.load(tmp_path / "all.json")) == str(result)
    assert "likelihood-ratio: Results" in (tmp_path / "all.html").read_text()


def test_a_test_alone(study, tmp_path):
    result = fs.run_study(study("data: plain.csv\nitems: [1, 2]\nmodels: cim\ntests: pearson"))
    direct = fs.run_test("pearson", tmp_path / "plain.csv", "cim", items=(1, 2))
    pd.testing.assert_frame_equal(result.table, direct.table)


def test_a_mixture_study_with_a_named_figure(study, tmp_path):
    times = fs.simulate("mixture", participants=4, trials=40, seed=1).to_frame()
    times.to_csv(tmp_path / "times.csv", index=False)
    direct = fs.mixture(tmp_path / "times.csv", bandwidth=40.5)
    name = list(direct.figures())[-1]
    text = "data: times.csv\nanalysis: mixture\noptions: {bandwidth: 40.5}\n"
    text += f"figures:\n  {name}: a.svg"
    assert str(fs.run_study(study(text))) == str(direct)
    assert "<svg" in (tmp_path / "a.svg").read_text()


def test_a_power_study(study):
    text = "analysis: power\nitems: 3\ntests: [equal-abilities]\n"
    text += "options: {truths: mine.yaml, persons: [40, 60], replicates: 3}"
    assert fs.run_study(study(text)).table["persons"].tolist() == [40, 60]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("modles: [cim]", "line 2: .*Did you mean 'models'"),
        ("data: other.csv", "line 2: .*repeats line 1"),
        ("models: [cim, cdn]", "line 2: .*Did you mean 'cdm'"),
        ("models: absent.yaml", "line 2: Cannot read"),
        ("tests: [persson]", "line 2: .*Did you mean 'pearson'"),
        ("tests: [g2, g2]", "line 2: .*twice"),
        ("analysis: surve", "line 2: .*Did you mean 'survey'"),
        ("analysis: power", "line 2: .*simulates its data"),
        ("split: median", "line 2: split cannot be 'median'"),
        ("deadline: soon", "line 2: deadline must be a number"),
        ("seed: -1", "line 2: seed"),
        ("trim: 5", "line 2: trim"),
        ("columns:\n  rt: latency", "line 3: .*no column 'latency'"),
        ("columns: {person: {file}}", "line 2: .*quotes"),
        ("where: practice", "line 2: .*not a filter"),
        ("options: {nodez: 3}", "line 2: .*nodez"),
        ("options: {seed: 3}", "line 2: .*top of the file"),
        ("options: {scheduler: somewhere}", "line 2: .*cannot set"),
        ("outputs: [a.docx]", "line 2: .*its ending"),
        ("outputs: [a.csv, ./a.csv]", "line 2: .*twice"),
        ("figures: {map: a.csv}", "line 2: .*its ending.*png"),
        ("figures: {nothing: a.png}", "line 2: figure cannot be 'nothing'"),
    ],
)
def test_an_error_names_the_file_the_line_and_the_fix(line, message, study):
    with pytest.raises(fs.FastSlowError, match=f"study.yaml, {message}"):
        fs.run_study(study(f"data: plain.csv\n{line}\n"))


@pytest.mark.parametrize(
    ("data", "output"),
    [
        ("plain.csv", "data/../plain.csv"),
        ("plain.csv", "link.csv"),
        ("plain.csv", "study.json"),
        ("data", "data/trials.csv"),
        ("data", "data/new.csv"),
    ],
)
def test_an_output_never_replaces_an_input(data, output, study, tmp_path):
    path = study(json.dumps({"data": data, "outputs": output}), "study.json")
    (tmp_path / "link.csv").hardlink_to(tmp_path / "plain.csv")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.*")}
    with pytest.raises(fs.SpecError, match="Choose another name"):
        fs.run_study(path)
    assert {file: file.read_bytes() for file in tmp_path.rglob("*.*")} == before


def test_the_command(study):
    done = CliRunner().invoke(main, ["run", str(study(FULL)), "--format", "json"])
    assert (done.exit_code, json.loads(done.stdout)["title"]) == (0, "A study")
    refused = CliRunner().invoke(main, ["run", str(study("data: absent.csv"))])
    assert refused.exit_code == 2
    assert "line 1: Cannot read" in refused.stderr


def test_every_study_gives_a_result_or_a_message(study):
    rng = random.Random(3)
    # No piece can make an output's path leave the test's folder.
    pieces = [*"[]{}:,-#&*!|>'\"\n\t 0?%@\0é", "", "null", "1e999", "-1", "[[]]", "{a: b}", "true"]
    values = [*pieces, "0.5", "[1, 2]", "cim", "plain.csv", "none", "99999999999999999999"]
    keys = [line.partition(":")[0] for line in FULL.splitlines()]
    keys += ["tests", "items", "deadline", "sheet", "timezone", "encoding", "estimator", "figures"]
    outcomes = set()
    for _ in range(250):
        if rng.random() < 0.5:
            at = rng.randrange(len(FULL))
            text = FULL[:at] + rng.choice(pieces) + FULL[at + rng.randint(0, 4) :]
        else:
            key = rng.choice(keys)
            kept = [line for line in FULL.splitlines() if not line.startswith(key)]
            text = "\n".join([*kept, f"{key}: {rng.choice(values)}"])
        try:
            outcomes.add(bool(fs.run_study(study(text.replace("out/", ""))).conclusion))
        except fs.FastSlowError as error:
            assert "study.yaml" in str(error)
            outcomes.add("refused")
    assert outcomes == {True, "refused"}
