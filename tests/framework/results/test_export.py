import csv
import io

import attrs
import numpy as np
import pandas as pd
import pytest

import fastslow as fs
from fastslow.results.export import table_text


def test_csv_keeps_every_digit_and_label(result, labels):
    rows = list(csv.DictReader(io.StringIO(table_text(result.table, "csv"))))
    np.testing.assert_array_equal([float(row["p"] or "nan") for row in rows], result.table["p"])
    assert [row["item"] for row in rows] == [label.replace("=1", "'=1") for label in labels]


@pytest.mark.parametrize("label", ["=A1", "+A1", "-A1", "@SUM(A1)", "-1+2"])
def test_csv_never_holds_a_formula(label):
    frame = pd.DataFrame({label: pd.Categorical([label, "-0.5", None]), "x": -1})
    assert table_text(frame, "csv") == f"'{label},x\n'{label},-1\n-0.5,-1\n,-1\n"


def test_markdown(result):
    assert table_text(result.table, "markdown").splitlines() == [
        "| item | n | p |",
        "|:---|---:|---:|",
        "| &lt;script&gt;alert(1)&lt;/script&gt; | 0 | 0.300 |",
        "| =1+1 | 1 | - |",
        r"| a\|b_c &amp; 50% \$x\$ | 2 | inf |",
        '| say "hi", Zoë | 3 | -1.500 |',
        "| 007 | 4 | 1.0e-300 |",
    ]


def test_latex(result):
    frame = result.table.assign(item=[r"\input{x}", "[1]", "a_b & 5% #$", "~^", "a--b"])
    assert table_text(frame, "latex").splitlines()[1:] == [
        r"\begin{tabular}{lrr}",
        r"\toprule",
        r"item & n & p \\",
        r"\midrule",
        r"\textbackslash{}input\{x\} & 0 & 0.300 \\",
        r"{[}1] & 1 & - \\",
        r"a\_b \& 5\% \#\$ & 2 & $\infty$ \\",
        r"\textasciitilde{}\textasciicircum{} & 3 & $-1.500$ \\",
        r"a-{}-b & 4 & $1.0 \times 10^{-300}$ \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_a_named_index_is_a_column_and_whole_numbers_stay_whole():
    frame = pd.DataFrame({"rank": pd.array([1, None], "Int64")}, pd.Index(["a", "b"], name="of"))
    assert table_text(frame, "csv") == "of,rank\na,1\nb,\n"
    assert table_text(frame, "markdown").endswith("| a | 1 |\n| b | - |\n")
    assert table_text(frame.iloc[:0], "csv") == "of,rank\n"


def test_text_in_several_chunks_is_written_in_order():
    part = pd.DataFrame({"a": pd.array([1.5], "double[pyarrow]"), "b": ["x"]})
    assert table_text(pd.concat([part, part]), "csv") == "a,b\n1.5,x\n1.5,x\n"


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("out.csv", b"item,n,p"),
        ("out.md", b"| item"),
        ("out.tex", b"% Needs"),
        ("new/OUT.HTML", b"<!DOCTYPE html>"),
        ("out.png", b"\x89PNG"),
        ("out.svg", b"<?xml"),
        ("out.pdf", b"%PDF"),
    ],
)
def test_the_suffix_chooses_the_form(name, start, result, tmp_path):
    result.save(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_an_unknown_suffix_lists_the_known_ones(result, tmp_path):
    with pytest.raises(fs.FastSlowError, match=r"\.json, \.csv"):
        result.save(tmp_path / "out.docx")


def test_a_result_is_not_saved_over_its_data(result, tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("precious")
    with pytest.raises(fs.FastSlowError, match="is an input"):
        attrs.evolve(result, ledger=fs.Ledger(1, source=str(data))).save(data)
    assert data.read_text() == "precious"
