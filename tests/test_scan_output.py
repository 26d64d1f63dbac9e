"""What scan writes, as DuckDB, pyarrow and Python's own parsers read it."""

import csv
import io
import json
import math
import os
import pty
import re
import signal
import struct
import subprocess
import sys
import time
import urllib.request
import uuid

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.cells import TIME, csv_of, lines_of, random_table
from tests.conftest import BINARY, Hbulk
from tests.test_import_budget import MEASURE

ROW_FORMATS = ["csv", "jsonl", "parquet", "arrow"]
EVENTS = 400_000
EVENT_COLUMNS = ["key", "cf:id", "cf:city", "cf:action", "cf:price", "cf:time", "cf:url"]


def store(hbulk, *tables):
    """Imports each {row: {column: value}} into ./in."""
    files = [hbulk.folder / f"{index}.csv" for index in range(len(tables))]
    for file, table in zip(files, tables, strict=True):
        file.write_bytes(csv_of(table))
    flags = ["--key", "key", "--encoding", "binary", "--timestamp", TIME]
    hbulk("import", *files, "--to", "./in", *flags)


def restore(value):
    """A value's bytes, by the one rule that docs/scan.md gives for text formats."""
    if value is None:
        return None
    return re.sub(rb"\\x([0-9A-Fa-f]{2})", lambda m: bytes([int(m[1], 16)]), value.encode())


def read_arrow(path):
    return pq.read_table(path) if path.suffix == ".parquet" else pa.ipc.open_file(path).read_all()


def read_bytes(path):
    """{row: {column: value}} for the cells that are present."""
    if path.suffix in (".parquet", ".arrow"):
        rows = read_arrow(path).to_pylist()
        rows = [{n: v.encode() if isinstance(v, str) else v for n, v in r.items()} for r in rows]
    else:
        if path.suffix == ".csv":
            found = duckdb.read_csv(
                str(path), header=True, all_varchar=True, allow_quoted_nulls=False, quotechar='"'
            )
            rows = [dict(zip(found.columns, row, strict=True)) for row in found.fetchall()]
        else:
            rows = [json.loads(line) for line in path.read_bytes().splitlines()]
        rows = [{name: restore(value) for name, value in row.items()} for row in rows]
    keys = [row.pop("key") for row in rows]
    assert keys == sorted(set(keys))
    cells = [{name: value for name, value in row.items() if value is not None} for row in rows]
    return dict(zip(keys, cells, strict=True))


def names_in(folder):
    return sorted(entry.name for entry in folder.iterdir())


def peak_megabytes(hbulk, *arguments):
    command = [sys.executable, "-c", MEASURE, *hbulk.command("scan", *arguments)]
    run = subprocess.run(command, cwd=hbulk.folder, env=hbulk.env, capture_output=True, check=True)
    return int(run.stderr.split()[-1]) / 1024


def hdfs_read(cluster, path):
    url = f"http://127.0.0.1:{cluster.port + 2}/webhdfs/v1{path}?op=OPEN"
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
        return reply.read().decode()


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    """Enough rows for many slices, row groups and parts, and the sorted CSV that they came from."""
    hbulk = Hbulk(tmp_path_factory.mktemp("events"))
    generate = [BINARY.with_name("generate"), "events", str(EVENTS)]
    lines = subprocess.run(generate, capture_output=True, check=True).stdout.splitlines(True)
    text = hbulk.folder / "events.csv"
    text.write_bytes(",".join(EVENT_COLUMNS).encode() + b"\n" + b"".join(sorted(lines)))
    hbulk("import", text, "--to", "./in", "--key", "key", "--regions", 3)
    return hbulk.folder / "in", text


@pytest.mark.parametrize("extension", ROW_FORMATS)
def test_any_bytes_and_absent_cells_survive(hbulk, extension):
    texts = ["", "Zürich", "C:\\x41\\y", "=1+1", "a,b", "\x1b[m\u009b", " pad ", "\r\n"]
    tables = [
        random_table(1, 400, ["a:x", "b:x"], b"1"),
        random_table(2, 400, ["a:key", "a:x"], b"2"),
        {b"3%d" % index: {"b:text": text.encode()} for index, text in enumerate(texts)},
    ]
    store(hbulk, *tables)
    hbulk("scan", "./in", "--to", f"out.{extension}")
    assert read_bytes(hbulk.folder / f"out.{extension}") == tables[0] | tables[1] | tables[2]


@pytest.mark.parametrize("extension", ROW_FORMATS)
def test_a_late_column_or_binary_value_is_not_lost(hbulk, extension):
    usual = {b"%05d" % row: {"cf:a": "é".encode(), "cf:b": b"text"} for row in range(5000)}
    late = {b"last": {"cf:b": b"\xff", "cf:c": b"rare"}}
    store(hbulk, usual, late)
    out = hbulk.folder / f"out.{extension}"
    hbulk("scan", "./in", "--to", out)
    assert read_bytes(out) == usual | late
    if extension in ("parquet", "arrow"):
        assert read_arrow(out).schema.types == [pa.string(), pa.string(), pa.binary(), pa.string()]


def test_types_decode_as_hbase_encodes(hbulk):
    codes = {"short": "h", "int": "i", "long": "q", "float": "f", "double": "d", "boolean": "?"}
    rows = [[-2, -(2**31), 2**63 - 1, 1.5, 0.1, True], [7, 0, -1, -math.inf, 1e300, False]]
    table = {
        struct.pack(">i", key): {
            f"cf:{name}": struct.pack(f">{code}", value)
            for (name, code), value in zip(codes.items(), row, strict=True)
        }
        for key, row in enumerate(rows)
    }
    store(hbulk, table, {struct.pack(">i", 2): {"cf:decimal": struct.pack(">ih", 2, -1250)}})
    names = [*codes, "decimal"]
    scan = ["scan", "./in", "--select", ",".join(f"cf:{name}" for name in names)]
    scan += ["--type=key=int", *(f"--type={name}={name}" for name in names)]
    expected = [[0, *rows[0], None], [1, *rows[1], None], [2, *[None] * 6, "-12.50"]]

    for name in ["out.parquet", "out.arrow"]:
        hbulk(*scan, "--to", name)
        found = read_arrow(hbulk.folder / name)
        assert [list(row.values()) for row in found.to_pylist()] == expected
        assert " ".join(map(str, found.schema.types)) == (
            "int32 int16 int32 int64 float double bool string"
        )
    assert hbulk(*scan, "--format", "csv").stdout.splitlines()[1:] == [
        "0,-2,-2147483648,9223372036854775807,1.5,0.1,true,",
        "1,7,0,-1,-Infinity,1e+300,false,",
        "2,,,,,,,-12.50",
    ]
    expected[1][4], expected[2][7] = "-Infinity", -12.5
    lines = hbulk(*scan, "--format", "jsonl").stdout.splitlines()
    assert [list(json.loads(line).values()) for line in lines] == expected


@pytest.mark.parametrize("target", ["new/out.parquet", "new/parts.csv/"])
def test_a_value_of_the_wrong_size_fails_and_leaves_nothing(hbulk, target):
    store(hbulk, {b"r1": {"cf:n": bytes(8)}, b"r2": {"cf:n": b"12"}})
    error = hbulk("scan", "./in", "--type", "cf:n=long", "--to", target, exit_code=1).stderr
    assert 'row "r2", column "cf:n": "12" has 2 bytes, but type long takes 8' in error
    assert not (hbulk.folder / "new").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--format csv --raw", "cannot show --raw"),
        ("--format jsonl --versions 2", "cannot show several --versions"),
        ("--format csv --type cf:typo=long", "no such column"),
        ("--format csv --type cf:a=bigint", "no type"),
        ("--type cf:a=long", "does not apply"),
        ("--to out.xlsx", "Pass --format"),
        ("--to in/cf/out.csv", "within the source"),
        ("--to root/out.csv -Dhbase.rootdir=root", "within HBase's root"),
        ("--limit -1", "--limit"),
    ],
)
def test_wrong_usage_is_refused(hbulk, flags, message):
    store(hbulk, {b"r": {"cf:a": b"1"}})
    assert message in hbulk("scan", "./in", *flags.split(), exit_code=2).stderr


def test_too_many_columns_are_refused(hbulk):
    store(hbulk, {b"r": {f"cf:{column}": b"1" for column in range(4097)}})
    assert "more than 4,096" in hbulk("scan", "./in", "--format", "csv", exit_code=1).stderr


@pytest.mark.parametrize("target", ["out.csv", "out.parquet", "parts.csv/", "parts.parquet/"])
def test_threads_keep_key_order(hbulk, events, target):
    source, text = events
    flags = ["--select", ",".join(EVENT_COLUMNS[1:]), "--threads", 3, "--memory", "200M"]
    report = json.loads(hbulk("scan", source, "--to", target, *flags, "--report", "-").stdout)
    out = hbulk.folder / target
    files = sorted(out.glob("part-*")) if out.is_dir() else [out]
    if out.is_dir():
        assert len(files) > 1
        assert names_in(out) == ["_SUCCESS", *(file.name for file in files)]
    assert (report["rows"], report["cells"], report["files"]) == (EVENTS, 6 * EVENTS, len(files))
    assert report["bytes_written"] == sum(file.stat().st_size for file in files)

    expected = duckdb.read_csv(str(text), all_varchar=True).to_arrow_table()
    paths = [str(file) for file in files]
    if "csv" in target:
        assert duckdb.read_csv(paths, all_varchar=True).to_arrow_table() == expected
        return
    assert duckdb.read_parquet(paths).to_arrow_table() == expected
    assert pq.read_table(out).columns == expected.columns
    # DuckDB finds this row through the row groups' statistics.
    key = expected["key"][EVENTS // 2]
    assert duckdb.read_parquet(paths).filter(f"key = '{key}'").count("*").fetchall() == [(1,)]


@pytest.mark.parametrize("limit", [0, 1, 150_001])
def test_a_limit_is_exact_and_stops_early(hbulk, events, limit):
    source, text = events
    flags = ["--select", ",".join(EVENT_COLUMNS[1:]), "--limit", limit, "--report", "-"]
    report = json.loads(hbulk("scan", source, "--to", "out.csv", *flags).stdout)
    lines = (hbulk.folder / "out.csv").read_bytes().splitlines()
    assert lines == text.read_bytes().splitlines()[: limit + 1]
    assert report["bytes_read"] < sum(file.stat().st_size for file in source.glob("cf/*")) / 2


def test_binary_formats_stream_to_stdout(hbulk):
    store(hbulk, {b"r": {"cf:a": b"1"}})
    for name, read in [("arrow", pa.ipc.RecordBatchStreamReader), ("parquet", pq.ParquetFile)]:
        command = hbulk.command("scan", hbulk.folder / "in", "--format", name)
        data = subprocess.run(command, env=hbulk.env, capture_output=True, check=True).stdout
        reader = read(io.BytesIO(data))
        table = reader.read_all() if name == "arrow" else reader.read()
        assert table.to_pylist() == [{"key": "r", "cf:a": "1"}]


@pytest.mark.parametrize("extension", ["parquet", "arrow"])
def test_no_rows_still_make_a_readable_file(hbulk, extension):
    store(hbulk, {b"r": {"cf:a": b"1"}})
    hbulk("scan", "./in", "--prefix", "x", "--select", "cf:a", "--to", f"out.{extension}/")
    table = read_arrow(hbulk.folder / f"out.{extension}/part-00000-hbulk.{extension}")
    assert (table.num_rows, table.column_names) == (0, ["key", "cf:a"])


def test_a_terminal_gets_no_control_characters(hbulk):
    store(hbulk, {b"r": {"cf:a": "\x1b]0;x\x07\u009b\x7fé".encode()}})

    def on_terminal(name):
        ours, theirs = pty.openpty()
        command = hbulk.command("scan", hbulk.folder / "in", "--format", name)
        subprocess.run(command, env=hbulk.env, stdout=theirs, stderr=theirs)
        shown = os.read(ours, 4096).decode()
        os.close(ours)
        os.close(theirs)
        return shown

    for name in ["cells", "csv", "jsonl"]:
        assert re.sub("\r\n|\t", "", on_terminal(name)).isprintable()
    assert "is a terminal" in on_terminal("parquet")


@pytest.mark.parametrize("extension", ROW_FORMATS)
def test_a_composite_key_comes_back_as_typed_columns(hbulk, tmp_path, extension):
    keys = {struct.pack(">q", user) + b"day%d" % (user % 7): user for user in range(20_000)}
    store(hbulk, {key: {"cf:a": b"x", "cf:n": struct.pack(">i", n)} for key, n in keys.items()})
    select = (
        "from_int64(substr(key,1,8)) AS user, CAST(substr(key,9) AS STRING) AS day, cf:a,"
        "cf:n / 2 as half, if(n IN (1, 2), n, NULL) AS `a few`, n > 5"
    )
    path = tmp_path / f"out.{extension}"
    hbulk("scan", "./in", "--select", select, "--type", "n=int", "--to", path)
    table = read_arrow(path) if extension == "arrow" else pa.table(duckdb.sql(f"FROM '{path}'"))
    assert table.column_names == ["key", "user", "day", "cf:a", "half", "a few", "n > 5"]
    assert [list(row.values())[1:] for row in table.to_pylist()] == [
        [n, f"day{n % 7}", "x", n / 2, n if n in (1, 2) else None, n > 5] for n in keys.values()
    ]


def test_large_results_are_computed_a_few_rows_at_a_time(hbulk):
    store(hbulk, {b"%03d" % row: {"cf:a": b"x"} for row in range(300)})
    lines = hbulk("scan", "./in", "--format", "csv", "--select", "rpad(cf:a, 100000, 'y') AS a")
    assert [len(line) for line in lines.stdout.splitlines()[1:]] == [100_004] * 300


def test_rows_are_those_with_a_cell_that_the_list_needs(hbulk, tmp_path):
    store(hbulk, {b"a": {"cf:x": b"1"}}, {b"b": {"cf:y": b"2"}}, {b"c": {"m:z": b"3"}})

    def scan(select, *flags):
        return hbulk("scan", "./in", "--format", "csv", "--select", select, *flags).stdout.split()

    assert scan("upper(key) AS k") == ["key,k", "a,A", "b,B", "c,C"]
    assert scan("key", "--where", "m:z > 1") == ["key", "c"]
    assert scan("cf:x + 1 AS n, m") == ["key,n,m:z", "a,2,", "c,,3"]
    assert scan("cf:y || '!' AS s, cf") == ["key,s,cf:x,cf:y", "a,,1,", "b,2!,,2"]
    hbulk("scan", "./in", "--select", "length(key) AS n", "--to", "out.parquet")
    assert read_arrow(tmp_path / "out.parquet").to_pydict() == {"key": [*"abc"], "n": [1, 1, 1]}


@pytest.mark.parametrize(
    ("command", "select", "exit_code", "message"),
    [
        ("scan --format csv", "cf:a + 1 AS n", 1, 'row "r", column "n": "x" cannot be cast'),
        ("scan --format csv", "key || X'FF' || 1", 1, "CAST(... AS BINARY)"),
        ("scan --format csv", "md5(key) AS key", 2, 'two columns are named "key"'),
        ("scan --format csv", "cf:a, mdd5(key)", 2, "Did you mean md5?"),
        ("scan", "md5(key) AS m", 2, '"md5(key)" is an expression'),
        ("count", "md5(key) AS m", 2, '"md5(key)" is an expression'),
    ],
)
def test_expressions_that_cannot_be_shown(hbulk, command, select, exit_code, message):
    store(hbulk, {b"r": {"cf:a": b"x"}})
    result = hbulk(*command.split(), "./in", "--select", select, exit_code=exit_code)
    assert message in result.stderr


def test_formulas_are_data_unless_asked(hbulk):
    store(hbulk, {b"r": {"cf:a": b"=SUM(A1,A2)", "cf:b": b"-5"}})
    for flags, formula in [([], "=SUM(A1,A2)"), (["--escape-formulas"], "'=SUM(A1,A2)")]:
        lines = hbulk("scan", "./in", "--format", "csv", *flags).stdout.splitlines()
        assert list(csv.reader(lines))[1] == ["r", formula, "-5"]


def test_only_overwrite_replaces_and_never_others_files(hbulk):
    store(hbulk, {b"r": {"cf:a": b"1"}})
    file, parts = hbulk.folder / "out.csv", hbulk.folder / "parts"
    file.write_text("old")
    assert "--overwrite" in hbulk("scan", "./in", "--to", file, exit_code=1).stderr
    hbulk("scan", "./in", "--to", file, "--overwrite", "--type", "a=int", exit_code=1)
    assert file.read_text() == "old"
    hbulk("scan", "./in", "--to", file, "--overwrite")
    assert file.read_text() == "key,cf:a\nr,1\n"

    scan = ["scan", "./in", "--to", "parts/", "--format"]
    hbulk(*scan, "csv")
    assert "--overwrite" in hbulk(*scan, "jsonl", exit_code=1).stderr
    hbulk(*scan, "jsonl", "--overwrite")
    assert names_in(parts) == ["_SUCCESS", "part-00000-hbulk.jsonl"]
    (parts / "part-00000.csv").touch()
    assert "did not write" in hbulk(*scan, "csv", "--overwrite", exit_code=1).stderr
    assert len(names_in(parts)) == 3


def test_ctrl_c_leaves_nothing(hbulk, events):
    out = hbulk.folder / "new"
    command = hbulk.command("scan", events[0], "--to", out / "out.parquet", "--threads", 1)
    with subprocess.Popen(command, env=hbulk.env) as scan:
        while not out.exists() and scan.poll() is None:
            time.sleep(0.001)
        scan.send_signal(signal.SIGINT)
    assert scan.returncode == 1
    assert not out.exists()


def test_a_reader_that_leaves_ends_the_scan_quietly(hbulk, events):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(hbulk.command("scan", events[0]), env=hbulk.env, **pipes) as scan:
        scan.stdout.readline()
        scan.stdout.close()
        assert scan.stderr.read() == b""
    assert scan.returncode == -signal.SIGPIPE


@pytest.mark.parametrize(("target", "megabytes"), [("out.jsonl", 64), ("out.parquet", 128)])
def test_the_least_memory_is_enough(hbulk, events, target, megabytes):
    assert (
        peak_megabytes(hbulk, events[0], "--to", target, "--memory", f"{megabytes}M") <= megabytes
    )


def test_a_row_far_larger_than_memory_streams_through(hbulk):
    with (hbulk.folder / "row.csv").open("wb") as file:
        file.writelines(b"row,%d,%0100d\n" % (n, n) for n in range(1, 1_500_001))
    hbulk("import", "row.csv", "--to", "./in", "--columns", "HBASE_ROW_KEY,HBASE_TS_KEY,cf:a")
    assert peak_megabytes(hbulk, "./in", "--to", "out.cells", "--memory", "64M") <= 64
    with (hbulk.folder / "out.cells").open("rb") as file:
        assert sum(1 for _ in file) == 1_500_000


def test_a_parquet_footer_cannot_outgrow_memory(hbulk):
    wide = {b"a": {f"cf:{column}": b"1" for column in range(4000)}}
    store(hbulk, wide, {b"r%d" % row: {"cf:1": b"1"} for row in range(5000)})
    error = hbulk("scan", "./in", "--to", "out.parquet", "--memory", "128M", exit_code=1).stderr
    assert "Raise --memory" in error


def test_statistics_never_hide_a_long_key(hbulk):
    store(hbulk, {key: {"cf:a": b"1"} for key in [b"a", b"m", b"z" * 5000]})
    hbulk("scan", "./in", "--to", "out.parquet")
    out = hbulk.folder / "out.parquet"
    assert duckdb.read_parquet(str(out)).filter("key = 'm'").fetchall() == [("m", "1")]
    assert pq.read_table(out, filters=[("key", "=", "m")]).num_rows == 1


def test_parts_go_to_hdfs_but_not_under_its_hbase(hbulk, cluster):
    table = random_table(3, 200, ["cf:a"])
    store(hbulk, table)
    folder = f"/tmp/out_{uuid.uuid4().hex}"
    scan = ["scan", "./in", "--format", "cells", "--conf", cluster.conf, "--to"]
    hbulk(*scan, f"hdfs://{folder}/")
    hbulk(*scan, f"hdfs://{folder}/", "--overwrite")
    assert hdfs_read(cluster, f"{folder}/part-00000-hbulk.cells").splitlines() == lines_of(table)
    assert hdfs_read(cluster, f"{folder}/_SUCCESS") == ""
    assert "HBase's root" in hbulk(*scan, "hdfs:///hbase/out_x", exit_code=2).stderr
    cluster.ask("hdfs", "remove", folder)
