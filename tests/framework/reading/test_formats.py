import gzip
import hashlib
import io
import random
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
import rdata

import fastslow as fs

SAVED_AS = {
    "as it is": lambda text: text,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "Windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": lambda text: "Title\r" + text.replace("\n", "\r"),
    "doubled line ends": lambda text: text.replace("\n", "\r\r\n"),
    "no last line end": str.rstrip,
    "compressed": lambda text: gzip.compress(text.encode()),
    "decomposed accent": lambda text: text.replace("ë", "e\u0308", 1),
    "semicolons": lambda text: "sep=;\n" + text.replace(",", ";"),
    "decimal commas": lambda text: (
        text.replace(",", ";").replace("0.", "0,").replace("0,05", "0.05")
    ),
    "thousands": lambda text: text.replace("1250.5", '"1,250.5"').replace("2300.25", "2 300.25"),
    "spaces": lambda text: text.replace(",", "   "),
    "padded": lambda text: text.replace(",", " , ").replace(" 15-3 ", ' "15-3"'),
    "indented quotes": lambda text: text.replace("\n007", '\n "007"'),
    "title": lambda text: 'Item data, "final\n# rt in ms\n\n' + text,
    "columns in a comment": lambda text: "# columns: id,item,resp,rt\n" + text,
    "blank rows": lambda text: text.replace("\nZ", "\n\n,,,\nZ") + ",,,\n",
    "remarks": lambda text: text.replace("\nZ", "\n  \n# break\nZ"),
    "trailing separators": lambda text: text.replace("\n", ",\n").replace("rt,", "rt"),
    "pasted together": lambda text: text.replace("\nZ", "\n\ufeffid,item,resp,rt\nZ", 1),
    "totals": lambda text: text + "Total,,2,5397.5\n",
    "other names": lambda text: text.replace("id,item,resp,rt", "Subject ID,ITEM ,Acc,RT (ms)"),
    "words": lambda text: text.replace(",1,", ",TRUE,", 1).replace(",0,", ", Incorrect,"),
    "floats": lambda text: text.replace(",1,", ",1.0,").replace(",0,", ",0e0,"),
    "row names": lambda text: (
        "id item resp rt\n"
        + "".join(f'"{n}" {x}\n' for n, x in enumerate(text.replace(",", " ").splitlines()[1:]))
    ),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_text_as_people_save_it(way, clean, read, check_clean):
    check_clean(read(SAVED_AS[way](clean)))


WRITERS = {
    "data.xlsx": lambda frame, path: frame.to_excel(path, startrow=2, startcol=1, index=False),
    "data.parquet": lambda frame, path: frame.astype({"item": "category"}).to_parquet(path),
    "data.sav": lambda frame, path: pyreadstat.write_sav(frame, str(path)),
    "records.json": lambda frame, path: frame.to_json(path, orient="records"),
    "columns.json": lambda frame, path: frame.to_json(path),
    "nested.json": lambda frame, path: frame.to_json(path, orient="table"),
    "data.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "text.xls": lambda frame, path: frame.to_csv(path, sep="\t"),
}


@pytest.mark.parametrize("name", WRITERS)
def test_other_formats(name, frame, tmp_path, check_clean):
    WRITERS[name](frame, tmp_path / name)
    trials = fs.read_trials(tmp_path / name)
    check_clean(trials)
    assert trials.ledger.checksum == hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()


def test_data_in_memory(frame, clean, check_clean):
    for source in (
        frame,
        frame.set_index(["person", "item"]),
        frame.convert_dtypes(),
        frame.astype("category"),
        frame.assign(correct=[True, "no", 0, 1.0]),
        frame.assign(correct=frame["correct"] == 1, rt=pd.to_timedelta(frame["rt"], "s")),
        frame.to_dict("records"),
        pa.table(frame),
        io.StringIO(clean),
    ):
        check_clean(fs.read_trials(source))


def test_a_workbook_with_data_on_two_sheets_asks_which(frame, tmp_path, check_clean):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"variable": list(frame)}).to_excel(book, sheet_name="Codebook")
        frame[:1].to_excel(book, sheet_name="Pilot")
        frame.to_excel(book, sheet_name="Main")
    with pytest.raises(fs.DataError, match="several sheets: Pilot, Main"):
        fs.read_trials(path)
    check_clean(fs.read_trials(path, sheet="main"))
    check_clean(fs.read_trials(path, sheet="3"))


def test_a_label_in_merged_cells_belongs_to_all_their_rows(frame, tmp_path, check_clean):
    frame.set_index(["person", "item"]).to_excel(tmp_path / "merged.xlsx", merge_cells=True)
    check_clean(fs.read_trials(tmp_path / "merged.xlsx"))


def test_an_encoding_can_be_named(read):
    trials = read("id,rt\nЮля,1\n".encode("cp1251"), encoding="cp1251")
    assert list(trials.labels("person")) == ["Юля"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("id,rt\n", "no rows of data"),
        ("id,speed\n1,2\n", "Name it with rt=.*id, speed"),
        ("id,rt\n1,2\n\n1,2,5\n", "line 4: the row has 3 fields"),
        ("id,item,rt\n1,a,2\n1,3\n", "line 3: the row has 2 fields"),
        ('id,rt,note\n1,2,"open\n1,3,x\n1,4,y\n', "line 2: a quote is not closed"),
        ('id,note,rt\n1,"two\nlines",2\n1,x,oops\n', "line 4, column 'rt': 'oops'"),
        ("id,rt,rt\n1,2,3\n", "could be 'rt' and 'rt'"),
        ("id,item,rt\n1,a,2\nitem,id,rt\nb,2,3\n", "line 3, column 'rt'"),
        (b"PK\x03\x04 cut short", "workbook"),
        (b"PAR1 cut short", "Parquet"),
        (b"$FL2 cut short", "SPSS"),
        (b"\x1f\x8b cut short", "Cannot read"),
        ('[{"rt": 1},', "not valid JSON"),
    ],
)
def test_a_broken_file_names_the_cause(content, message, read):
    with pytest.raises(fs.DataError, match=message):
        read(content)


def test_an_absent_file(tmp_path):
    with pytest.raises(fs.DataError, match="No such file"):
        fs.read_trials(tmp_path / "absent.csv")


def test_a_damaged_file_is_read_or_refused(clean, write):
    rng = random.Random(1)
    dated = clean.replace("\n", ",2024-01-31 10:00\n").replace("2024-01-31 10:00", "time", 1)
    samples = [dated, "Y1;Y2;RT1;RT2\n1;0;2,5;3\n", "1,2,3,4\n" * 4, '[{"id":1,"rt":2}]']
    pieces = [*(bytes([byte]) for byte in b',;"\n\r\t .-/:09eNA\0\xff\xe9{['), b"", b"id", b"rt"]
    outcomes = set()
    for _ in range(150):
        content = rng.choice(samples).encode()
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(content))
            content = content[:at] + rng.choice(pieces) + content[at + rng.randint(0, 3) :]
        for reader in (fs.read_trials, fs.read_tables):
            try:
                outcomes.add(reader(write(content)).ledger.used > 0)
            except fs.DataError:
                outcomes.add("refused")
    assert outcomes == {True, "refused"}


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
def test_a_stray_byte_in_unicode_text_names_its_line(start, clean, read):
    content = start + clean.encode().replace(b"990.75", b"990.75\xa0")
    with pytest.raises(fs.DataError, match="line 5: the byte 0xa0"):
        read(content)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"MATLAB 5.0 MAT-file" + bytes(900), "MATLAB"),
        (b"%PDF-1.7\n" + bytes(range(256)), "PDF"),
        (b"<html><table><tr><td>rt", "HTML"),
        (bytes(range(1, 256)) * 50, "binary"),
    ],
)
def test_a_format_that_is_not_read_is_named_in_a_line(content, name, read):
    with pytest.raises(fs.DataError, match=f"data.csv is [a-z ]*{name}[ -~]{{10,70}}$"):
        read(content)


def test_r_files(frame, tmp_path, check_clean):
    frame = frame.astype({"person": object, "item": object})
    rdata.write_rds(tmp_path / "one.rds", frame, compression="xz")
    check_clean(fs.read_trials(tmp_path / "one.rds"))
    rdata.write_rda(tmp_path / "one.rda", {"n": 3, "ages": frame[["person"]], "trials": frame})
    check_clean(fs.read_trials(tmp_path / "one.rda"))
    rdata.write_rda(tmp_path / "two.rda", {"pilot": frame[:1], "main": frame})
    with pytest.raises(fs.DataError, match="several data frames: pilot, main"):
        fs.read_trials(tmp_path / "two.rda")
    check_clean(fs.read_trials(tmp_path / "two.rda", sheet="main"))


@pytest.mark.parametrize("version", [114, 118])
def test_stata_files(version, frame, tmp_path, check_clean):
    frame.to_stata(tmp_path / "data.dta", version=version, write_index=False)
    check_clean(fs.read_trials(tmp_path / "data.dta"))


@pytest.mark.parametrize(
    "text",
    ['"","rt"\n"ann",2\n"bo",3\n', '"" "rt"\n"ann" 2\n"bo" 3\n', "\trt\nann\t2\nbo\t3\n"],
)
def test_rs_row_names_under_an_empty_heading_can_be_the_persons(text, read):
    assert read(text, person=1).frame.to_numpy().tolist() == [["ann", 2], ["bo", 3]]


def test_merged_cells_in_opendocument(tmp_path):
    def cell(text, more=""):
        return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'  # noqa: E501

    gap = '<table:table-cell table:number-columns-repeated="2"/>'
    merged, covered = 'table:number-rows-spanned="2"', "<table:covered-table-cell/>"
    rows = [
        cell("id") + cell("rt"),
        cell("a", merged) + cell(1),
        covered + cell(2),
        cell("b") + cell(3),
    ]
    body = f'<table:table-row table:number-rows-repeated="2">{gap}</table:table-row>'
    body += "".join(f"<table:table-row>{gap}{row}</table:table-row>" for row in rows)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="One">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    rows = fs.read_trials(tmp_path / "book.ods").frame.to_numpy().tolist()
    assert rows == [["a", 1], ["a", 2], ["b", 3]]


@pytest.mark.parametrize("column", ["person", "correct", "rt"])
def test_a_broken_formula_is_not_a_gap(column, frame, tmp_path):
    frame = frame.astype(object)
    frame.loc[2, column] = "#REF!"
    frame.to_excel(tmp_path / "book.xlsx")
    with pytest.raises(fs.DataError, match=f"row 4, column '{column}': '?#REF!") as caught:
        fs.read_trials(tmp_path / "book.xlsx")
    assert "--missing" not in str(caught.value)


def test_times_on_a_clock_are_seconds(tmp_path, read):
    seconds = [1.25, 62.5]
    book = openpyxl.Workbook()
    for row in ["rt", *(time / 86_400 for time in seconds)]:
        book.active.append([row])
    for (cell,) in book.active["A2:A3"]:
        cell.number_format = "mm:ss.000"
    book.save(tmp_path / "book.xlsx")
    frame = pd.DataFrame({"rt": seconds})
    pyreadstat.write_sav(frame, str(tmp_path / "data.sav"), variable_format={"rt": "TIME11.2"})
    assert fs.read_trials(tmp_path / "book.xlsx").rt.tolist() == seconds
    assert fs.read_trials(tmp_path / "data.sav").rt.tolist() == seconds
    assert read("id;rt\n1;00:01,250\n1;0:01:02.5\n").rt.tolist() == seconds


def test_rs_header_is_found_although_no_name_is_known(read):
    with pytest.raises(fs.DataError, match="Choose from: kind, tijd"):
        read('"","kind","tijd"\n"1","a",2\n"2","b",3\n')
