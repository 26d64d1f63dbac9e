"""copy and diff between directories of HFiles, against a model in Python. No cluster."""

import csv
import hashlib
import json
import random
import zlib

import pytest

from tests.cells import TIME, csv_of, line, lines_of, manifest_of, random_table

HASHED = "substr(md5(key),1,4) || key"
COLUMNS = ["a:x", "a:y", "b:", "b:x", "c:z"]
CODECS = ["none", "gz", "snappy", "zstd"]


def hashed(row):
    return hashlib.md5(row).hexdigest()[:4].encode() + row


def store(hbulk, table, name="./source", *flags):
    (hbulk.folder / "in.csv").write_bytes(csv_of(table))
    mapping = ["--key", "key", "--encoding", "binary", "--timestamp", TIME]
    blocks = [] if "--block-size" in flags else ["--block-size", "1K"]
    hbulk("import", "in.csv", "--to", name, *blocks, *mapping, *flags)
    return name


def scan(hbulk, name="./out"):
    return hbulk("scan", name, "--raw").stdout.splitlines()


def report_of(hbulk, *arguments, **options):
    return json.loads(hbulk(*arguments, "--report", "-", **options).stdout)


def numbered(count):
    return {b"r%03d" % i: {"cf:n": b"%d" % i, "cf:parity": b"%d" % (i % 2)} for i in range(count)}


KEYS = {
    None: lambda row, _: row,
    HASHED: lambda row, _: hashed(row),
    "reverse(key)": lambda row, _: row[::-1],
    "sha1(a:y) || key": lambda row, cells: hashlib.sha1(cells["a:y"]).hexdigest().encode() + row,
}
CONDITIONS = {
    None: lambda *_: True,
    "crc32(key) % 3 > 0": lambda row, _: zlib.crc32(row) % 3 > 0,
    "c:z <> 'same' AND b:none IS NULL": lambda _, cells: cells["c:z"] != b"same",
}
RENAMES = [{}, {"a": "aa"}, {"a": "z", "c": "a"}, {"c": "a"}, {"a:x": "c:zz", "b": "d"}]


@pytest.mark.parametrize("seed", range(24))
def test_random_copies_match_the_model(hbulk, seed):
    draw = random.Random(seed)
    table = random_table(seed, draw.choice([40, 1500]), COLUMNS)
    key, where = draw.choice(list(KEYS)), draw.choice(list(CONDITIONS))
    renames, limit = draw.choice(RENAMES), draw.choice([None, None, 25])
    dropped = draw.choice([None, "a:y", "c:z"] if "c" not in renames else [None])
    start = draw.choice([b"", b"@"])

    def renamed(column):
        family, qualifier = column.split(":")
        return renames.get(column, f"{renames.get(family, family)}:{qualifier}")

    rows = [row for row in sorted(table) if row >= start and CONDITIONS[where](row, table[row])]
    expected = {
        KEYS[key](row, table[row]): {
            renamed(column): value for column, value in table[row].items() if column != dropped
        }
        for row in rows[:limit]
    }
    flags = [f"--rename={old}={new}" for old, new in renames.items()]
    flags += ["--range", f"{start.decode()},", "--threads", draw.choice([1, 2, 3])]
    if dropped:
        flags += ["--select", ",".join(column for column in COLUMNS if column != dropped)]
    for flag, value in [("--key", key), ("--where", where), ("--limit", limit)]:
        flags += [flag, value] if value else []

    source = store(hbulk, table, "./source", "--regions", draw.choice([1, 7]))
    layout = ["--regions", draw.choice([1, 4]), "--block-encoding", "fast_diff"]
    report = report_of(hbulk, "copy", source, "--to", "./out", "--verify", *layout, *flags)
    assert scan(hbulk) == lines_of(expected)
    assert report["records_read"] == report["records_written"] == len(expected)
    assert report["verification"]["cells"]["same"] == report["cells"] == len(lines_of(expected))
    hbulk("inspect", "./out", "--check")
    assert report_of(hbulk, "diff", source, "./out", *flags)["rows"]["same"] == len(expected)


def test_where_selects_rows_of_scan_and_count_by_columns_that_are_not_shown(hbulk):
    source = store(hbulk, numbered(300))
    flags = ["--where", "parity = 1 AND n BETWEEN 8 AND 11", "--select", "cf:n"]
    assert hbulk("scan", source, *flags, "--format", "csv").stdout == "key,cf:n\nr009,9\nr011,11\n"
    assert hbulk("count", source, *flags).stdout == "2\n"
    failed = hbulk("count", source, "--where", "1 div parity = 1", exit_code=1)
    assert 'row "r000": --where: ' in failed.stderr


def test_many_columns_and_long_qualifiers_pass_through_the_sort(hbulk):
    columns = [f"cf:{i}" for i in range(700)] + ["cf:" + "q" * 400]
    table = random_table(1, 30, columns)
    hbulk("copy", store(hbulk, table), "--to", "./out", "--key", HASHED)
    assert scan(hbulk) == lines_of({hashed(row): cells for row, cells in table.items()})


def test_two_rows_with_one_key_are_both_named_unless_one_is_chosen(hbulk, tmp_path):
    copy = ["copy", store(hbulk, numbered(6)), "--to", "./out", "--key", "'k' || parity"]
    error = hbulk(*copy, "--where", "n <> 2 AND n < 5 AND n <> 3", exit_code=1).stderr
    assert 'the rows "r000" and "r004" both get the key "k0"' in error
    assert "Nothing was written to ./out" in error
    assert not (tmp_path / "out").exists()
    for choice, kept in [("first", [0, 1]), ("last", [4, 5])]:
        report = report_of(hbulk, *copy, "--on-duplicate", choice, "--overwrite", "--select=cf:n")
        assert scan(hbulk) == [line(f"k{n % 2}", "cf:n", str(n)) for n in kept]
        assert (report["records_read"], report["records_merged"]) == (6, 4)


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["--key", "if(n = 7, NULL, key)"], "the new key is NULL"),
        (["--key", "if(n = 7, '', key)"], "the new key is empty"),
        (["--key", "lpad(key, if(n = 7, 40000, 4), 'x')"], "the new key has 40000 bytes"),
        (["--key", "key || (2147483647 + if(n = 7, 1, 0))"], "overflows"),
        (["--where", "1 div (n - 7) < 2"], "--where"),
    ],
)
def test_a_bad_row_stops_the_copy_or_goes_to_the_rejects(hbulk, tmp_path, flags, reason):
    copy = ["copy", store(hbulk, numbered(20)), "--to", "./out", *flags]
    error = hbulk(*copy, exit_code=1).stderr
    assert 'row "r007"' in error
    assert reason in error
    assert not (tmp_path / "out").exists()

    report = report_of(hbulk, *copy, "--rejects", "bad.csv", "--verify")
    assert [report[f"records_{n}"] for n in ["read", "written", "rejected"]] == [20, 19, 1]
    [rejected] = csv.DictReader((tmp_path / "bad.csv").read_text().splitlines())
    assert rejected["record"] == "r007"
    assert reason in rejected["reason"]


@pytest.mark.parametrize(
    ("flags", "exit_code", "message"),
    [
        (["--key", "md6(key)"], 2, "^"),
        (["--key", "other:n"], 2, "other"),
        (["--where", "n > 99"], 1, "--allow-empty"),
        (["--raw", "--where", "n > 1"], 2, "--raw"),
        (["--rename", "cf"], 2, "OLD=NEW"),
        (["--rename", "other=d"], 2, "other"),
        (["--rename", "cf=a", "--rename", "cf=b"], 2, "twice"),
        (["--rename", "cf:n=cf:parity"], 1, 'makes "cf:parity" and "cf:n" one column'),
        (["--rename", "cf:n=cf:m", "--raw"], 2, "--raw"),
    ],
)
def test_mistakes_are_named_and_leave_nothing(hbulk, tmp_path, flags, exit_code, message):
    source = store(hbulk, numbered(3))
    assert message in hbulk("copy", source, "--to", "./out", *flags, exit_code=exit_code).stderr
    assert not (tmp_path / "out").exists()


def test_a_copy_never_replaces_its_source(hbulk):
    source = store(hbulk, numbered(3))
    before = scan(hbulk, source)
    for target in [source, f"{source}/cf/inner"]:
        refused = hbulk("copy", source, "--to", target, "--overwrite", "--limit=1", exit_code=2)
        assert "the source" in refused.stderr
    assert scan(hbulk, source) == before


def test_files_keep_their_layout_unless_told_otherwise(hbulk):
    source = store(hbulk, numbered(3), "./source", "--compression=gz", "--block-encoding=diff")
    hbulk("copy", source, "--to", "./out", "--compression", "zstd")
    shown = hbulk("inspect", "./out").stdout
    assert "ZSTD" in shown
    assert "DIFF" in shown


@pytest.mark.parametrize("seed", range(12))
def test_blocks_that_come_through_whole_are_reused_and_the_rest_encoded(hbulk, seed):
    draw = random.Random(seed)
    table = random_table(seed, 3000, ["cf:a", "cf:b"])
    layout = ["--block-size", draw.choice(["1K", "16K"]), "--compression", draw.choice(CODECS)]
    layout += ["--block-encoding", draw.choice(["none", "prefix", "fast_diff", "row_index_v1"])]
    gone = draw.sample(sorted(table), draw.choice([0, 5, 300]))
    for row in gone:
        table[row]["cf:b"] = b"NULL"
    source = store(hbulk, table, "./source", *layout, "--null", "NULL", "--regions", 3)
    for row in gone:
        del table[row]["cf:b"]

    bloom = draw.choice(["row", "rowcol", "rowprefix:2"])
    hbulk("copy", source, "--to", "./out", *layout, "--bloom", bloom, "--splits", "0,z")
    assert scan(hbulk) == lines_of(table)
    hbulk("inspect", "./out", "--check")


def test_dry_run_foresees_the_copy_and_writes_nothing(hbulk, tmp_path):
    draw = random.Random(1)
    table = {b"%08d" % i: {"cf:a": draw.randbytes(20).hex().encode()} for i in range(50_000)}
    copy = ["copy", store(hbulk, table), "--to", "./out", "--key", HASHED, "--splits", "4,c"]
    shown = hbulk(*copy, "--dry-run").stdout
    assert f"00000000  {hashed(b'00000000').decode()}" in shown
    assert "#" * 36 in shown
    foreseen = report_of(hbulk, *copy, "--dry-run")
    assert not (tmp_path / "out").exists()

    hbulk(*copy)
    assert foreseen["rows"] == pytest.approx(50_000, rel=0.05)
    assert [region["size"] for region in foreseen["forecast"]["regions"]] == pytest.approx(
        [file["size"] for file in manifest_of(tmp_path / "out")], rel=0.1
    )


def test_diff_counts_and_shows_each_kind_of_difference(hbulk):
    a, b = numbered(500), numbered(500)
    del a[b"r000"], b[b"r499"]
    b[b"r250"] = {"cf:n": b"other", "cf:parity": b"0"}
    operands = [store(hbulk, a, "./a", "--regions", 3), store(hbulk, b, "./b")]
    assert hbulk("diff", *operands, exit_code=4).stdout.splitlines() == [
        "> " + line("r000", "cf:n", "0"),
        "> " + line("r000", "cf:parity", "0"),
        "< " + line("r250", "cf:n", "250"),
        "> " + line("r250", "cf:n", "other"),
        "< " + line("r499", "cf:n", "499"),
        "< " + line("r499", "cf:parity", "1"),
        "rows: 497 same, 1 changed, 1 only in A, 1 only in B",
        "cells: 995 same, 1 changed, 2 only in A, 2 only in B",
    ]
    hbulk("diff", *operands, "--range", "r001,r499", "--select", "cf:parity")
    moved = report_of(hbulk, "diff", *operands, "--key", "'x' || key", exit_code=4)
    assert moved["rows"] == {"same": 0, "changed": 0, "only_in_a": 499, "only_in_b": 499}
    assert len(moved["examples"]) == 10


def test_diff_sees_timestamps_and_ttls_unless_told_not_to(hbulk):
    columns = ["--columns", "HBASE_ROW_KEY,HBASE_TS_KEY,HBASE_CELL_TTL,cf:a"]
    for name, record in [("a", "r,1,,v"), ("later", "r,2,,v"), ("ttl", f"r,1,{2 * TIME},v")]:
        hbulk("import", "-", "--to", f"./{name}", *columns, input=record)
    assert "1 only in A, 1 only in B" in hbulk("diff", "./a", "./later", exit_code=4).stdout
    assert f"(TTL {2 * TIME} ms)" in hbulk("diff", "./a", "./ttl", exit_code=4).stdout
    hbulk("diff", "./a", "./later", "--ignore-timestamps")


def test_verifying_expects_no_cell_that_the_input_itself_deletes(hbulk):
    flags = ["--columns", "HBASE_ROW_KEY,HBASE_TS_KEY,cf:a,cf:b", "--null", "-", "--verify"]
    text = "r,1,gone,kept\nr,2,-,kept\nr,3,back,kept\n"
    report = report_of(hbulk, "import", "-", "--to", "./out", *flags, input=text)
    assert report["verification"]["cells"]["same"] == 4
