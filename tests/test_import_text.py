"""From text to cells: inputs, dialects and mapping. Needs no cluster."""

import csv
import hashlib
import json
import os
import random

import pytest

from tests.cells import TIME, csv_of, line, lines_of, manifest_of, random_table

CLEAN = "user,city,note\nu2,Oslo,b\nu1,Lima,a\n"
CELLS = [
    line("u1", "cf:city", "Lima"),
    line("u1", "cf:note", "a"),
    line("u2", "cf:city", "Oslo"),
    line("u2", "cf:note", "b"),
]
NAMED = ["--key", "user", "--family", "cf"]


@pytest.fixture
def cells(hbulk, tmp_path):
    """Imports `text`, or the named inputs, and returns the scan."""

    def run(text, *flags, inputs=("in.csv",), **options):
        if text is not None:
            (tmp_path / inputs[0]).write_bytes(text.encode() if isinstance(text, str) else text)
        if not any("timestamp" in str(flag) for flag in flags):
            flags = [*flags, "--timestamp", TIME]
        hbulk("import", *inputs, "--to", "./out", "--overwrite", *flags, **options)
        return hbulk("scan", "./out", "--raw").stdout.splitlines()

    return run


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (CLEAN, []),
        (CLEAN.replace("\n", "\r\n"), []),
        (CLEAN.replace("\n", "\r"), []),
        (CLEAN.rstrip(), []),
        ("\ufeff" + CLEAN, []),
        ("\n" + CLEAN.replace("\n", "\n\n"), []),
        ('\ufeff"user","city","note"\n"u2","Oslo","b"\n"u1","Lima","a"', []),
        (CLEAN.replace("user,city,", " user , city,"), []),
        (CLEAN.replace("u1", ",,\n \t\nu1") + ",,\n", []),
        (CLEAN.replace("\n", ",\n"), []),
        (CLEAN.replace(",", ", "), ["--delimiter", ", "]),
        ("Report\nof 2020\n" + CLEAN, ["--skip-lines", 2]),
        (CLEAN.replace(",", ";"), ["--delimiter", ";"]),
        (CLEAN.replace(",", "\t"), ["--delimiter", "\\t"]),
        (CLEAN.replace(",", "\x01"), ["--delimiter", "\\x01"]),
        (CLEAN.replace(",", "<§>"), ["--delimiter", "<§>"]),
        (CLEAN.replace("Lima", "'Lima'"), ["--quote", "'"]),
        (CLEAN.encode("utf-16"), ["--encoding", "utf-16"]),
    ],
)
def test_ways_of_saving_a_file_give_the_same_cells(cells, text, flags):
    assert cells(text, *NAMED, *flags) == CELLS


def test_tsv_files_are_split_on_tabs(cells):
    assert cells(CLEAN.replace(",", "\t"), *NAMED, inputs=["in.TSV"]) == CELLS


def test_reads_stdin_and_named_pipes(cells):
    assert cells(None, *NAMED, inputs=["-"], input=CLEAN) == CELLS
    assert cells(None, *NAMED, inputs=["/dev/stdin"], input=CLEAN) == CELLS


def test_quotes_and_escapes(cells):
    columns = ["--columns", "HBASE_ROW_KEY,cf:a"]
    assert cells('k,"a,""b""\nc"', *columns) == [line("k", "cf:a", 'a,"b"\nc')]
    assert cells('k,"mjj10"', *columns, "--quote", "") == [line("k", "cf:a", '"mjj10"')]
    assert cells('k,"a\\"b"', *columns, "--escape", "\\") == [line("k", "cf:a", 'a"b')]


def test_text_is_stored_as_utf8_unless_binary(cells):
    text = "user,city\nu,Zürich\n".encode("cp1252")
    assert cells(text, *NAMED, "--encoding", "cp1252") == [line("u", "cf:city", "Zürich")]
    assert cells(text, *NAMED, "--encoding", "binary") == [line("u", "cf:city", b"Z\xfcrich")]


def test_headers_are_matched_per_file_by_name(cells, tmp_path):
    (tmp_path / "in/day=2").mkdir(parents=True)
    (tmp_path / "in/a.csv").write_text("user,city,note\nu2,Oslo,b\n")
    (tmp_path / "in/day=2/b.csv").write_text("note,user\na,u1\n")
    (tmp_path / "in/day=2/c.csv").write_text("city,user\nLima,u1\n")
    (tmp_path / "in/empty.csv").touch()
    (tmp_path / "in/_SUCCESS").write_text("not data")
    assert cells(None, *NAMED, inputs=["in"]) == CELLS
    assert cells(None, *NAMED, inputs=["in/*/?.csv", "in/a.csv"]) == CELLS


def test_columns_notation(cells):
    columns = ["--columns", "-,b:x:y,HBASE_ROW_KEY,a,b:"]
    expected = [line("k", "a:", "3"), line("k", "b:", ""), line("k", "b:x:y", "2")]
    assert cells("1,2,k,3,\n", *columns) == expected
    assert cells("a,b,c,d,e\n1,2,k,3,\n", *columns, "--header") == expected
    assert cells(CLEAN, "--columns", "user,city,note", "--header", *NAMED) == CELLS


def test_header_may_name_families(cells):
    assert cells("user,m:price,city\nu,1,Lima\n", *NAMED) == [
        line("u", "cf:city", "Lima"),
        line("u", "m:price", "1"),
    ]


def test_timestamps_make_versions_newest_first(cells):
    text = "user,at,a,b\nu,5,old,x\nu,1970-01-01T00:00:01Z,new,y\nu,7,mid,z\n"
    assert cells(text, *NAMED, "--timestamp-column", "at") == [
        line("u", column, value, time)
        for column, values in [("cf:a", ["new", "mid", "old"]), ("cf:b", "yzx")]
        for value, time in zip(values, [1000, 7, 5], strict=True)
    ]


@pytest.mark.parametrize(
    ("nulls", "expected"),
    [
        ("delete", [line("u", "cf:a", "", kind="DeleteColumn")]),
        ("empty", [line("u", "cf:a", "")]),
        ("skip", []),
    ],
)
def test_only_an_unquoted_marker_is_null(cells, nulls, expected):
    assert cells('user,a,b,c\nu,\\N,"\\N",\n', *NAMED, "--null", "\\N", "--nulls", nulls) == [
        *expected,
        line("u", "cf:b", "\\N"),
        line("u", "cf:c", ""),
    ]


def test_empty_field_can_be_null(cells):
    assert cells('user,a,b\nu,,""\n', *NAMED, "--null", "", "--nulls", "skip") == [
        line("u", "cf:b", "")
    ]


@pytest.mark.parametrize(("threads", "regions"), [(1, 1), (2, 7), (5, 1)])
def test_large_awkward_file_is_read_exactly(cells, tmp_path, threads, regions):
    table = random_table(threads, 30_000, ["b:x", "a:y", "a:x"])
    flags = ["--key", "key", "--encoding", "binary", "--threads", threads, "--regions", regions]
    assert cells(csv_of(table), *flags, "--block-encoding", "fast_diff") == lines_of(table)
    assert len(manifest_of(tmp_path / "out")) == 2 * regions


def test_files_follow_splits_and_roll_between_rows(cells, hbulk, tmp_path):
    draw = random.Random(1)
    table = {b"%05d" % i: {f"cf:{q}": draw.randbytes(200) for q in "abc"} for i in range(9000)}
    flags = ["--splits", "03000,zzz,\\x30\\x36", "--max-file-size", "500K", "--block-size", "4K"]
    assert cells(csv_of(table), "--key", "key", "--encoding", "binary", *flags) == lines_of(table)
    files = manifest_of(tmp_path / "out")
    assert len(files) == 15  # Each region holds 2.1 MB.
    assert all(file["size"] < 510 * 1024 and file["cells"] % 3 == 0 for file in files)
    assert {"00000", "03000", "06000"} < {file["first_row"] for file in files}
    hbulk("inspect", "./out", "--check")


def test_summary_and_report_account_for_every_record(hbulk, tmp_path):
    (tmp_path / "in.csv").write_text(CLEAN + "u1,Lima,a\nu3\n")
    flags = ["--rejects", "bad.csv", "--report", "report.json"]
    result = hbulk("import", "in.csv", "--to", "./out", *NAMED, *flags)
    report = json.loads((tmp_path / "report.json").read_text())
    counts = [report[f"records_{kind}"] for kind in ["read", "written", "rejected", "merged"]]
    assert counts == [4, 2, 1, 1]
    assert (report["rows"], report["cells"], report["exit_code"]) == (2, 4, 0)
    assert f"Imported 2 records into file://{tmp_path}/out" in result.stderr
    assert result.stdout == ""
    assert hbulk("import", "in.csv", "--to", "./quiet", *NAMED, *flags, "--quiet").stderr == ""


def test_default_timestamp_is_the_start_of_the_job(hbulk, tmp_path):
    (tmp_path / "in.csv").write_text(CLEAN)
    report = json.loads(hbulk("import", "in.csv", "--to", "./out", *NAMED, "--report", "-").stdout)
    times = {int(cell.split("\t")[3]) for cell in hbulk("scan", "./out").stdout.splitlines()}
    assert times == {report["timestamp"]}
    assert abs(report["timestamp"] / 1000 - os.path.getmtime(tmp_path / "in.csv")) < 600


def test_a_key_expression_stores_the_columns_that_it_uses(cells):
    assert cells("id,m:at\n7,Lima\n", "--family", "cf", "--key", "UPPER(m:at) || int16(id)") == [
        line("LIMA\0\7", "cf:id", "7"),
        line("LIMA\0\7", "m:at", "Lima"),
    ]


@pytest.mark.parametrize("key", ["id (new)", "`id (new)`"])
def test_a_key_that_is_just_a_column_is_not_stored(cells, key):
    found = cells("id (new),a\nk,1\n", "--family", "cf", "--key", key)
    assert found == [line("k", "cf:a", "1")]


@pytest.mark.parametrize("key", ["reverse(HBASE_ROW_KEY)", "reverse(key)"])
def test_the_row_key_field_is_an_input_that_is_not_stored(cells, key):
    found = cells("ab,1\n", "--columns", "HBASE_ROW_KEY,cf:a", "--key", key)
    assert found == [line("ba", "cf:a", "1")]


def test_a_key_expression_is_compiled_for_each_header(cells, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n")
    (tmp_path / "b.csv").write_text("y,x\n3,4\n")
    found = cells(None, "--family", "cf", "--key", "x || y", inputs=["a.csv", "b.csv"])
    assert {cell.split("\t")[0] for cell in found} == {"12", "43"}


def test_computed_keys_stay_with_their_awkward_records(cells):
    table = random_table(1, 20_000, ["a:x", "a:y"])
    expected = {
        hashlib.md5(row).hexdigest()[:4].encode() + row: {**values, "a:key": row}
        for row, values in table.items()
    }
    flags = ["--key", "substr(md5(key),1,4) || key", "--family", "a", "--encoding", "binary"]
    assert cells(csv_of(table), *flags) == lines_of(expected)


def test_records_without_a_key_are_rejected_in_order(cells, tmp_path):
    records = ["a,1", "a,x", '"a"b,1', "N,1", "a,0", ",", "a", "a,40000", "b,2"]
    flags = ["--family", "cf", "--key", "rpad(s, n)", "--null", "N", "--rejects", "bad.csv"]
    assert len(cells("\n".join(["s,n", *records]), *flags)) == 4
    with (tmp_path / "bad.csv").open() as rejects:
        assert [(row["line"], row["reason"]) for row in csv.DictReader(rejects)] == [
            ("3", 'the row key failed: "x" cannot be cast to INT'),
            ("4", "text follows a closing quote"),
            ("5", "the row key is NULL"),
            ("6", "the row key is empty"),
            ("8", "expected 2 fields but found 1"),
            ("9", "the row key has 40000 bytes, more than HBase's 32767"),
        ]


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("md5(usr)", 'no column "usr"\n    md5(usr)\n        ^^^\n'),
        ("user name", 'The columns are "user, HBASE_ROW_KEY, a"'),
        ('"user"', "uses no column"),
        ("length(user)", "a key is STRING or BINARY"),
        ("md5(user)", "does not use the column HBASE_ROW_KEY"),
    ],
)
def test_a_mistaken_key_is_refused(hbulk, key, message):
    flags = ["--columns", "user,HBASE_ROW_KEY,a", "--key", key]
    assert message in hbulk("import", "-", "--to", "./out", *flags, input="", exit_code=2).stderr
