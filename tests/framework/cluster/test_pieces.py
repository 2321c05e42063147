"""A log in pieces reads as it does whole. Pieces run here in turn, with no cluster."""

import attrs
import pandas as pd
import pytest

import fastslow as fs
from fastslow.cluster.pieces import in_pieces, settle
from fastslow.reading.trials import Reader


@attrs.frozen
class InTurn:
    pieces: list

    def gather(self, function):
        return [function(piece) for piece in self.pieces]

    def reduce(self, function, merge):
        return merge(self.gather(function))


def read_in_pieces(path, most_rows=3, **options):
    reader = Reader.of(options)
    pieces = in_pieces(reader.open(path), most_rows)
    reading, _ = settle(reader, InTurn(pieces), str(path))
    return [reading.read(piece).frame for piece in pieces]


def outcome(read):
    try:
        return read().astype(str).to_dict("list")
    except fs.DataError as error:
        return str(error).partition(": ")[2][:12]


@pytest.mark.parametrize(
    ("columns", "options", "expected"),
    [
        ({"item": list("aaaAAb")}, {"case": "merge"}, list("aaaaab")),
        ({"item": list("aaaAbb")}, {}, "the item 'A'"),
        ({"id": ["1", "NA", "2", "ann", "bo", "bo"]}, {}, ["1", "NA", "2", "ann", "bo", "bo"]),
        ({"id": ["NA", "NA", "NA", "1", "2", "3"]}, {}, ["1", "2", "3"]),
        ({"time": ["01/02/2024"] * 3 + ["01/13/2024"] * 3}, {}, None),
        ({"time": ["01/02/2024"] * 5 + ["13/01/2024"]}, {}, None),
        ({"time": [None] * 3 + ["2024-01-31"] * 3}, {}, None),
        ({"rt": ["2.000", "3.000", "4.000", "1.234,5", "5", "6"]}, {}, None),
        ({"rt": ["1.234", "2.345", "3.456", "856", "900", "700"]}, {}, "in '1.234', "),
        ({"set": ["007"] * 3 + ["7"] * 3}, {"where": "set=7"}, None),
        ({"acc": [None] * 6}, {}, None),
    ],
)
def test_what_a_file_leaves_open_is_decided_once(columns, options, expected, tmp_path):
    plain = {"id": range(6), "item": "a", "resp": 1, "rt": range(1, 7)}
    pd.DataFrame(plain | columns).to_parquet(path := tmp_path / "log.parquet")
    whole = outcome(lambda: fs.read_trials(path, **options).frame)
    assert outcome(lambda: pd.concat(read_in_pieces(path, **options))) == whole
    if isinstance(expected, list):
        assert expected in whole.values()
    else:
        assert whole == expected if expected else isinstance(whole, dict)


def test_the_rows_of_a_wide_log_stay_different_persons(tmp_path):
    wide = pd.DataFrame({"Y1": 1, "Y2": 0, "RT1": range(1, 7), "RT2": 9})
    wide.to_parquet(tmp_path / "wide.parquet")
    persons = pd.concat(read_in_pieces(tmp_path / "wide.parquet"))["person"]
    assert persons.tolist()[::2] == list("123456")


@pytest.mark.parametrize(("group_size", "sizes"), [(10, [4, 4, 2]), (3, [3, 3, 4]), (2, [4, 4, 2])])
def test_pieces_cover_each_row_once(group_size, sizes, tmp_path):
    path = tmp_path / "log.parquet"
    pd.DataFrame({"id": 1, "rt": range(1, 11)}).to_parquet(path, row_group_size=group_size)
    parts = [frame["rt"].tolist() for frame in read_in_pieces(path, 4)]
    assert [len(part) for part in parts] == sizes
    assert [time for part in parts for time in part] == list(range(1, 11))
