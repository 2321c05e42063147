import numpy as np
import pandas as pd
import pytest

import fastslow as fs
from fastslow.results.export import table_text
from fastslow_plugins.pairs.count_files import holds_counts

COUNTS = np.array([[313, 1135, 20, 4], [55, 12600, 7, 0], [9, 100, 1011, 12], [13, 14, 150, 1600]])
TABLE = pd.DataFrame(COUNTS, list(fs.CATEGORY_NAMES), list(fs.CATEGORY_NAMES))
BARE = TABLE.to_csv(header=False, index=False)
SHORT = ["FW", "SW", "SR", "FR"]
LEVELS = pd.MultiIndex.from_tuples(name.split() for name in fs.CATEGORY_NAMES)

TYPED = {
    "bare": BARE,
    "labelled": TABLE.to_csv(),
    "numbered": pd.DataFrame(COUNTS).to_csv(),
    "R's names": "V1,V2,V3,V4\n" + BARE,
    "another order": TABLE.iloc[[2, 0, 3, 1], ::-1].to_csv(sep=";"),
    "labels last": TABLE.assign(first=TABLE.index).to_csv(index=False),
    "numbers and labels": TABLE.reset_index().to_csv(),
    "short labels": pd.DataFrame(COUNTS, SHORT, SHORT).iloc[::-1, ::-1].to_csv(sep="\t"),
    "two levels": pd.DataFrame(COUNTS, LEVELS, LEVELS).iloc[::-1, ::-1].to_csv(),
    "spaces": "Fast and slow, items 1 and 2\n\n" + TABLE.iloc[::-1, ::-1].to_string(),
    "thousands": TABLE.map("{:,}".format).to_string(header=False, index=False),
    "totals": TABLE.assign(Total=TABLE.sum(axis=1)).to_csv() + "Total,1,2,3,4,10\n",
    "one line": " ".join(map(str, COUNTS.ravel())),
    "brackets": str(COUNTS),
    "colons": "".join(f"{name}: {str(row.tolist())[1:-1]}\n" for name, row in TABLE.iterrows()),
    "decimals": TABLE.astype(float).to_csv(sep=";", decimal=",").encode("utf-16"),
    "listed": fs.PairTable(COUNTS).to_frame().to_csv(),
}


@pytest.mark.parametrize("way", TYPED)
def test_a_table_as_people_type_it(way, write):
    path = write(TYPED[way])
    assert holds_counts(path)
    tables = fs.read_tables(path)
    assert tables.counts.tolist() == [COUNTS.ravel().tolist()]
    assert (tables.ledger.source, tables.ledger.read) == (str(path), COUNTS.sum())


def test_a_table_in_a_workbook_or_frame(tmp_path):
    shuffled = TABLE.iloc[::-1, [1, 0, 2, 3]]
    shuffled.to_excel(tmp_path / "table.xlsx", startrow=1)
    for source in (tmp_path / "table.xlsx", shuffled, pd.DataFrame(COUNTS)):
        assert holds_counts(source)
        assert fs.read_tables(source).counts.tolist() == [COUNTS.ravel().tolist()]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "json"])
def test_a_table_a_row(suffix, tmp_path):
    pairs = pd.DataFrame({"item_1": ["007", "15-3"], "item_2": ["NA", "0.50"]})
    frame = fs.PairTables(np.arange(32).reshape(2, 16), pairs).to_frame()
    path = tmp_path / f"tables.{suffix}"
    getattr(frame, f"to_{suffix}")(path)
    assert holds_counts(path)
    assert fs.read_tables(path).to_frame().to_dict("list") == frame.to_dict("list")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BARE.replace(",7,", ",-7,"), "line 2, count 3: '-7' is not a count"),
        (BARE.replace(",7,", ",7.5,"), "'7.5' is not a count"),
        (BARE.replace(",7,", ",,"), "Write 0 for none"),
        (BARE.replace("12600", "12.600"), "fraction or in thousands"),
        (BARE.replace(",7,", ",7,7,"), "line 2: the row has 5 counts"),
        (BARE + "1,1,1,1\n", "5 rows"),
        ("0,0,0,0\n" * 4, "empty"),
        (TABLE.iloc[::-1].to_csv(header=False), "Label the columns too"),
        (TABLE.to_csv().replace("slow right", "slow wrong"), "must name each"),
        (TYPED["listed"].replace(",7,", ",x,"), "line 2, column 'n7'"),
    ],
)
def test_a_bad_table_names_the_cause(text, message, write):
    assert holds_counts(write(text))
    with pytest.raises(fs.DataError, match=message):
        fs.read_tables(write(text))


def test_trials_are_not_counts(write, tmp_path):
    assert not holds_counts(write("id,item,resp,rt\n" + "1,2,1,400\n" * 4))
    assert not holds_counts(write("a,b,c,d\n" + "1,2,1,400\n" * 40))
    assert not holds_counts(tmp_path)
    assert not holds_counts(tmp_path / "absent.csv")


def test_exported_tables_read_back_with_their_labels(write):
    labels = ["-3 + 5", "=A1", "'=quoted", "@x", "'plain", "-2", "#1", 'a, "b"']
    pairs = pd.DataFrame({"item_1": labels, "item_2": labels[::-1]})
    frame = fs.PairTables(np.ones((8, 16), dtype=int), pairs).to_frame()
    again = fs.read_tables(write(table_text(frame, "csv"))).to_frame()
    assert again.to_dict("list") == frame.to_dict("list")
