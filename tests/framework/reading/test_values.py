import numpy as np
import pandas as pd
import pytest

import fastslow as fs


def column(name, values, separator=";"):
    rows = [f"1{separator}{at}{separator}1{separator}{x}" for at, x in enumerate(values)]
    if name != "rt":
        rows, name = [f"{row}{separator}1" for row in rows], f"{name}{separator}rt"
    return "\n".join([separator.join(["id", "item", "resp", name]), *rows])


@pytest.mark.parametrize(
    ("written", "options", "times"),
    [
        (["1.234", "12.005", "30"], {}, [1.234, 12.005, 30]),
        (["1,234", "12,005", "30"], {}, [1.234, 12.005, 30]),
        (["1,234", "0,856"], {}, [1.234, 0.856]),
        (["1.234,5", "2.000", "856"], {}, [1234.5, 2000, 856]),
        (["1,234.5", "2,000", "856"], {}, [1234.5, 2000, 856]),
        (["1.234", "856"], {"decimal": "comma"}, [1234, 856]),
        (["1.234", "856"], {"decimal": "point"}, [1.234, 856]),
        (["1,234", "856"], {"decimal": "."}, [1234, 856]),
        (["1.234", "999"], {"missing": {"rt": 999}}, [1.234]),
        (["[0.5]", "1e3", "NA", "", "NaN", "None"], {}, [0.5, 1000]),
        (["2", "1e4", "-1", "late"], {"missing": {"rt": ["10000", -1, "LATE"]}}, [2]),
        (["0", "1", "2", "5"], {}, [0, 1, 2, 5]),
        (["0", "412", "433", "690"], {}, [412, 433, 690]),
        (["-1", "0.1", "0.2", "5", "inf"], {"trim": ("0.2", 5)}, [0.2, 5]),
    ],
)
def test_response_times(written, options, times, read):
    trials = read(column("rt", written), **options)
    assert trials.rt.tolist() == times
    assert (trials.ledger.read, trials.ledger.used) == (len(written), len(times))


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (["856", "1.234"], "line 3, column 'rt'.*decimal="),
        (["856", "1,234"], "line 3, column 'rt'.*decimal="),
        (["856.5", "1,234"], "decimal="),
        (["1", "-1"], "--missing rt=-1"),
        (["1", "inf"], "not a response time"),
        (["1", "2 s"], "'2 s' is not a number"),
    ],
)
def test_times_that_cannot_be_trusted(written, message, read):
    with pytest.raises(fs.DataError, match=message):
        read(column("rt", written))


def test_an_accuracy_of_nine_names_the_cell_and_the_fix(read):
    text = "id,item,resp,rt\n1,a,1,2\n1,b,9,3\n"
    with pytest.raises(fs.DataError, match=r"data.csv, line 3, column 'resp'.*--missing correct=9"):
        read(text)
    assert read(text, missing={"resp": [9.0]}).ledger.left_out == {"missing": 1}


def test_a_row_without_a_time_is_missing_whatever_else_it_holds(read):
    assert read("id,item,resp,rt\n1,a,1,2\n1,b,9,\n").ledger.left_out == {"missing": 1}


MORNING = ["2024-01-02 09:05", "2024-01-13 14:05"]


@pytest.mark.parametrize(
    ("written", "options"),
    [
        (["2024-01-02T09:05:00", "2024-01-13 14:05:00.000"], {}),
        (["02/01/2024 09:05", "13/01/2024 14:05"], {}),
        (["1/2/24 9:05 AM", "1/13/24 2:05:00 PM"], {}),
        (["02.01.2024 09:05", "13.01.2024 14:05"], {}),
        (["2 Jan 2024 09:05", "January 13, 2024, 14:05"], {}),
        (["2024/01/02 09:05", "2024-01-13_14h05.00.000"], {}),
        (["2024-01-02T09:05:00+09:00", "2024-01-13T14:05:00-0500"], {}),
        (["2024-01-02T08:05:00Z", "2024-01-13T08:05:00-05:00"], {"timezone": "Europe/Amsterdam"}),
        (["1704186300", "1705154700"], {}),
        (["1704182700000", "1705151100000"], {"timezone": "Europe/Amsterdam"}),
        (["45293,37847222", "45304,58680556"], {}),
        (["20240102090500", "20240113140500"], {}),
    ],
)
def test_dates(written, options, read):
    times = read(column("time", [*written, "NA"]), **options).frame["time"]
    assert times.tolist() == pd.to_datetime(MORNING).tolist()


def test_a_date_that_reads_both_ways_is_not_guessed(read):
    text = column("date", ["01/02/2024", "03/02/2024"])
    with pytest.raises(fs.DataError, match=r"line 2.*dates="):
        read(text)
    assert read(text, dates="day-first").frame["time"].dt.month.tolist() == [2, 2]
    assert read(text, dates="month-first").frame["time"].dt.month.tolist() == [1, 3]


@pytest.mark.parametrize("written", [["13/01/2024", "01/13/2024"], ["2024-01-31", "May 2024"]])
def test_a_bad_date_is_an_error(written, read):
    with pytest.raises(fs.DataError, match=r"line 3.*not a date"):
        read(column("time", written))


def test_a_frame_with_a_time_zone_keeps_its_own_days(frame):
    late = frame.assign(time=pd.Timestamp("2024-01-02 23:30", tz="America/New_York"))
    assert fs.read_trials(late).frame["time"][0] == pd.Timestamp("2024-01-02 23:30")
    assert fs.read_trials(late, timezone="UTC").frame["time"][0].day == 3


def test_a_date_and_a_clock_column_are_joined(read):
    trials = read(column("date;time", ["2024-01-02;09:05:00", "2024-01-13;14:05:00"]))
    assert trials.frame["time"].tolist() == pd.to_datetime(MORNING).tolist()


def test_a_workbooks_midnight_does_not_cut_the_later_times(frame, tmp_path):
    times = pd.date_range("2024-01-02", periods=4, freq="5h")
    frame.assign(time=times).to_excel(tmp_path / "book.xlsx")
    assert fs.read_trials(tmp_path / "book.xlsx").frame["time"].tolist() == times.tolist()


def test_durations_are_not_dates(read):
    assert not read(column("time", [1.5, 2300])).has("time")
    with pytest.raises(fs.DataError, match="if these are response times"):
        read(column("time", [1.5, 2300]), time="time")


@pytest.mark.parametrize(
    ("written", "labels"),
    [
        (["007", "7", "15-3", "0.050", "NA", "None"], ["0.050", "007", "15-3", "7", "NA", "None"]),
        (["10", "9", "NA", "1.10", "1.1"], ["1.1", "1.10", "9", "10"]),
        (["a", "A", " a ", "A"], ["A", "a"]),
    ],
)
def test_labels_stay_labels(written, labels, read):
    trials = read("item,rt\n" + "".join(f"{label},1\n" for label in written))
    assert list(trials.labels("item")) == labels


def test_a_frames_numbers_become_labels():
    frame = pd.DataFrame({"id": [7.0, np.nan, 10], "item": np.float32(0.05), "rt": 1})
    trials = fs.read_trials(frame)
    assert trials.frame[["person", "item"]].to_numpy().tolist() == [["7", "0.05"], ["10", "0.05"]]


def test_a_slip_in_letter_case_is_not_a_new_condition(read):
    text = "cond,rt\nspeed,1\nspeed,2\nSpeed,3\n"
    with pytest.raises(fs.DataError, match=r"line 4.*case="):
        read(text)
    assert read(text, case="merge").frame["condition"].tolist() == ["speed"] * 3
    assert len(read(text, case="keep").labels("condition")) == 2


def test_a_label_that_once_has_a_decimal_point_is_not_a_new_item(read):
    with pytest.raises(fs.DataError, match=r"line 5.*'7.0' differs"):
        read("item,rt\n7,1\n7,2\n7,3\n7.0,4\n")


def test_an_answer_may_be_missing(read):
    trials = read(column("answer", ["0.0", "", "12.0"]))
    assert (len(trials), list(trials.labels("answer"))) == (3, ["0", "12"])


LOG = """\
id,trial,practice,day,rt
1,1,yes,2024-01-01,oops
1,2,No,2024-01-02 10:00,2
2,10,no,2024-01-02,3
3,11.0,no,2024-01-03,4
"""


@pytest.mark.parametrize(
    ("where", "times"),
    [
        ("practice=no", [2, 3, 4]),
        ({"Practice": False}, [2, 3, 4]),
        ({"trial": [2, 11]}, [2, 4]),
        ("trial == 2,10", [2, 3]),
        ("trial>=10", [3, 4]),
        (["practice!=yes", "person!=2"], [2, 4]),
        (["day>2024-01-01", "day<=2024-01-02"], [2, 3]),
    ],
)
def test_filters(where, times, read):
    trials = read(LOG, where=where)
    assert trials.rt.tolist() == times
    assert trials.ledger.left_out == {"filtered": 4 - len(times)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "practise=no"}, "Did you mean 'practice'"),
        ({"where": "practice=never"}, "No row passes.*yes"),
        ({"where": "trial>1 and trial<5"}, "not a filter"),
        ({"where": "practice>1"}, "needs numbers"),
        ({"where": len}, "not a filter"),
        ({"missing": [9]}, "by role"),
        ({"missing": {"corect": 9}}, "Did you mean 'correct'"),
        ({"trim": (5, 1)}, "shortest and the longest"),
        ({"timezone": "Mars"}, "no time zone"),
        ({"decimal": ";"}, "point, comma"),
        ({"encoding": "klingon"}, "cannot be read as"),
        ({"sheet": "a"}, "not a workbook"),
        ({"rt": "none"}, "response times"),
    ],
)
def test_bad_options(options, message, read):
    with pytest.raises(fs.FastSlowError, match=message):
        read(LOG, **options)


@pytest.mark.parametrize("last", [90_000, 20_000_000])
def test_seconds_since_the_first_response_keep_the_same_day_rule(last, read):
    times = read(column("date", [0, 30, 45_000, last, last + 60])).frame["time"]
    assert (times - times[0]).dt.total_seconds().tolist() == [0, 30, 45_000, last, last + 60]
