import contextlib
import random
import subprocess
import sys

import pytest

import fastslow as fs
from fastslow_specs import FOLDER

RULE = "person: [a]\nitem: [b]\nlog_weight: "
TREE = "person: [a]\nitem: [b]\nnodes:\n  - {outcome: fast, logit: a - b}\n"


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("name: x\nextend: cim", 2, "Did you mean 'extends'"),
        ("name: x\nextends: cimm", 2, "Did you mean 'cim'"),
        ("name: x\nextends: CIM", 2, "Did you mean 'cim'"),
        ("name: x\ntitle:\nextends: cim", 2, "title is empty"),
        ("name:\N{NO-BREAK SPACE}x\nextends: cim", 2, "Line 1 has a no-break space"),
        ("name: x\nname: y\nextends: cim", 2, "repeats line 1"),
        ("name: x\nextends: mine.yaml", 2, "circular: mine.yaml -> mine.yaml"),
        ("name: x\nextends: cim\nequal: {speed: intensity}", 3, "another person parameter"),
        ("name: x\nperson: [a\n", 3, "not valid YAML"),
        ("name: !!python/object/apply:os.getcwd []\nextends: cim", 1, "only data"),
        ("person: [a]\nitem: [a]\nlog_weight: a", 2, "declared twice"),
        ("person: [lambda]\nlog_weight: fast", 1, "reserved"),
        (RULE + "correct * (a - c)", 3, "'c' is not declared"),
        (RULE + "correct * (a - b)^2", 3, r"\*\* for powers"),
        (RULE + "2(a - b)", 3, "not allowed"),
        (RULE + "a.real", 3, "not allowed"),
        (RULE + "__import__('os').getcwd()", 3, "not allowed"),
        (RULE + "a / correct", 3, "not always a real number"),
        (TREE + "  - {outcome: correct, when: {fast: 1}, logit: a}", 3, r"Add .*when: \{fast: 0\}"),
        (TREE + "  - {outcome: correct, logit: a}\n" * 2, 3, "lines 5 and 6 both give"),
        (TREE + "  - {outcome: correct, when: {fast: 2}, logit: a}", 5, "0 or 1"),
        (TREE + "  - {outcome: correct, logit: a*correct}", 5, "itself"),
    ],
)
def test_errors_name_the_file_the_line_and_the_fix(spec_file, text, line, message):
    with pytest.raises(fs.SpecError, match=rf"mine\.yaml, line {line}: .*{message}"):
        fs.derive(spec_file(text))


def test_a_circle_through_two_files(spec_file):
    spec_file("extends: mine", "other.yaml")
    with pytest.raises(fs.SpecError, match=r"mine\.yaml -> other\.yaml -> mine\.yaml"):
        fs.derive(spec_file("extends: other"))


def test_names_stay_text_and_windows_files_load(tmp_path):
    path = tmp_path / "mine.yaml"
    for encoding in ("utf-8-sig", "utf-16"):
        path.write_bytes("name: 0101\r\ntitle: no\r\nextends: cim\r\n".encode(encoding))
        assert (fs.load_spec(path).name, fs.load_spec(path).title) == ("0101", "no")


def test_constraints_chain_in_any_order(spec_file):
    text = "extends: tree\nequal: {ability_slow: ability_fast, ability_fast: speed, intensity: 0}"
    spec = fs.load_spec(spec_file(text)).spec
    assert (spec.person, spec.item) == (("speed",), ("difficulty_fast", "difficulty_slow"))


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
PAST_LIMITS = [
    "#" * 200_000,
    "name: " + "[" * 50_000,
    ALIASES,
    "name: &a [*a]",
    RULE + "9**9**9",
    RULE + "((a + b)**8)**8",
    RULE + "a*exp(exp(exp(99)))",
    RULE + "*".join(["(a + b + 1)"] * 30),
    RULE + "-" * 900 + "a",
    RULE + "a + " * 400 + "a",
    RULE + "a * 1e999",
    RULE + "a*correct + 999*fast*correct*b + 999*fast",
    "person: [" + ", ".join(f"p{n}" for n in range(99)) + "]\nlog_weight: p1",
]
CAPPED = """
import resource, sys
import fastslow as fs
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for model, items in [*((path, 2) for path in sys.argv[1:]), ("cim", 30)]:
    try:
        fs.derive(model, items)
    except fs.FastSlowError as error:
        print("limit" in str(error) or "plain number" in str(error), model)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_input_past_the_limits_is_refused_under_a_cap_on_memory_and_time(spec_file):
    paths = [spec_file(text, f"{number}.yaml") for number, text in enumerate(PAST_LIMITS)]
    done = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True)
    assert done.stdout.splitlines() == [f"True {model}" for model in (*paths, "cim")], done.stderr


def test_mutated_specs_give_a_result_or_a_clear_error(tmp_path):
    rng = random.Random(1)
    texts = [path.read_text() for path in sorted((FOLDER / "models").glob("*.yaml"))]
    pieces = [*"[]{}:,-*&!#|>'\"\n\t ()/.0129\\\0é~?%", "**", "exp(", "log(", "abs(", "fast", "cim"]
    outcomes = []
    for _ in range(1500):
        text = rng.choice(texts)
        for _ in range(rng.randint(1, 3)):
            at, other = rng.randrange(len(text)), rng.randrange(len(text))
            new = rng.choice([rng.choice(pieces), "", text[other : other + rng.randint(1, 20)]])
            text = text[:at] + new + text[at + rng.choice([0, 1, 1, 8]) :]
        (path := tmp_path / "mutant.yaml").write_text(text, encoding="utf-8")
        outcomes.append(None)
        with contextlib.suppress(fs.FastSlowError):
            outcomes[-1] = fs.fit(fs.example(), path).status[0]
    assert outcomes.count(None) > 500 and outcomes.count(fs.Status.OK) > 50
