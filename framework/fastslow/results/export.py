"""Tables as CSV, Markdown and LaTeX, in which labels stay text."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fastslow.base.errors import check_choice
from fastslow.results.text import shown

BLOCK = 500_000
_LATEX = {sign: "\\" + sign for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row, these would belong to the line break before it.
    "[": "{[}",
    "*": "{*}",
}


def table_text(frame: pd.DataFrame, format: str) -> str:
    """CSV keeps full precision, and the others round as a paper does. A named index is kept."""
    write = _WRITERS[check_choice("format", format, _WRITERS)]
    return write(flat(frame))


def flat(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame whose named index has become columns, and whose column names are text."""
    frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
    names = [name if isinstance(name, tuple) else (name,) for name in frame.columns]
    return frame.set_axis([" ".join(map(str, name)).strip() for name in names], axis=1)


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def _exact_texts(column: pd.Series) -> Any:
    """A numeric column as the shortest texts that give its numbers again, null where missing."""
    return pa.array(column, from_pandas=True).cast(pa.large_string())


def _each_distinct(column: pd.Series, convert: Callable[[pd.Series], list[str]]) -> Any:
    """A column's texts as an Arrow array, with each distinct value converted once."""
    if column.dtype == object:  # Its values may not be hashable, and 1 would equal True.
        return pa.array(convert(column), pa.large_string())
    codes, values = pd.factorize(column, use_na_sentinel=False)
    return pa.array(convert(pd.Series(values, name=column.name)), pa.large_string()).take(codes)


def _rows(columns: list[Any], start: str, between: str, end: str) -> str:
    if not columns or not len(columns[0]):
        return ""
    glue = [pa.scalar(text, pa.large_string()) for text in (between, end + start)]
    rows = pc.binary_join_element_wise(*columns, glue[0], null_handling="replace")
    rows = rows.combine_chunks() if isinstance(rows, pa.ChunkedArray) else rows
    together = pa.LargeListArray.from_arrays(np.array([0, len(rows)]), rows)
    return f"{start}{pc.binary_join(together, glue[1])[0].as_py()}{end}"


def _columns(frame: pd.DataFrame) -> list[pd.Series]:
    return [column for _, column in frame.items()]


def csv_pieces(frame: pd.DataFrame) -> Iterator[str]:
    """The header, and then blocks of rows."""

    def fields(values: pd.Series) -> list[str]:
        gaps = values.isna().tolist()
        return ["" if gap else _csv_field(str(x)) for x, gap in zip(values, gaps, strict=True)]

    frame = flat(frame)
    yield ",".join(map(_csv_field, frame.columns)) + "\n"
    for start in range(0, len(frame), BLOCK):
        columns = [
            _exact_texts(column) if is_numeric(column) else _each_distinct(column, fields)
            for column in _columns(frame.iloc[start : start + BLOCK])
        ]
        yield _rows(columns, "", ",", "\n")


def _csv(frame: pd.DataFrame) -> str:
    return "".join(csv_pieces(frame))


def _csv_field(text: str) -> str:
    # A spreadsheet would run this as a formula. The apostrophe is its mark for text.
    # The reader removes one again, so a label that starts with its own gets a second.
    if re.match(r"'*\s*[-+=@]|[\t\r]", text) and not re.fullmatch(r"[-+]?[\d.]*(e[-+]?\d+)?", text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


def _rounded(frame: pd.DataFrame, escape: Callable[[str], str]) -> list[Any]:
    def texts(values: pd.Series) -> list[str]:
        cells = shown(values.to_frame(), None).iloc[:, 0].tolist()
        return cells if is_numeric(values) else [escape(cell) for cell in cells]

    return [_each_distinct(column, texts) for column in _columns(frame)]


def _markdown(frame: pd.DataFrame) -> str:
    header = " | ".join(map(_markdown_text, frame.columns))
    rule = "|".join("---:" if is_numeric(column) else ":---" for column in _columns(frame))
    return f"| {header} |\n|{rule}|\n" + _rows(_rounded(frame, _markdown_text), "| ", " | ", " |\n")


def _markdown_text(text: str) -> str:
    text = " ".join(text.split()).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    # An underscore between letters, as in item_1, means nothing to Markdown.
    return re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def _latex(frame: pd.DataFrame) -> str:
    alignment = "".join("r" if is_numeric(column) else "l" for column in _columns(frame))
    header = " & ".join(map(_latex_text, frame.columns))
    columns = [
        _latex_numbers(texts) if is_numeric(column) else texts
        for column, texts in zip(_columns(frame), _rounded(frame, _latex_text), strict=True)
    ]
    body = _rows(columns, "", " & ", " \\\\\n")
    return (
        f"% Needs \\usepackage{{booktabs}}\n\\begin{{tabular}}{{{alignment}}}\n\\toprule\n"
        f"{header} \\\\\n\\midrule\n{body}\\bottomrule\n\\end{{tabular}}\n"
    )


def _latex_text(text: str) -> str:
    escaped = "".join(_LATEX.get(sign, sign) for sign in " ".join(text.split()))
    return re.sub("-(?=-)", "-{}", escaped)


def _latex_numbers(texts: Any) -> Any:
    for pattern, replacement in (
        (r"^(.+)e\+?(-?)0*(\d+)$", r"$\1 \\times 10^{\2\3}$"),
        (r"^(-?)inf$", r"$\1\\infty$"),
        (r"^-\d.*", r"$\0$"),
    ):
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


_WRITERS = {"csv": _csv, "markdown": _markdown, "latex": _latex}
