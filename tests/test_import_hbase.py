"""The real HBase agrees: its scans and its Gets return the input, also after a major compaction."""

import itertools
import json
import random
import time

import pytest

from tests.cells import TIME, binary, csv_of, line, lines_of, manifest_of, random_table

CODECS = ["NONE", "GZ", "SNAPPY", "LZ4", "ZSTD"]
ENCODINGS = ["NONE", "PREFIX", "DIFF", "FAST_DIFF", "ROW_INDEX_V1"]
BLOOMS = ["NONE", "ROW", "ROWCOL", "ROWPREFIX_FIXED_LENGTH,RowPrefixBloomFilter.prefix_length=3"]


def load(hbulk, cluster, name, table, *flags):
    (hbulk.folder / "in.csv").write_bytes(csv_of(table))
    flags = ["--key", "key", "--encoding", "binary", "--timestamp", TIME, "--report", "-", *flags]
    return json.loads(
        hbulk("import", "in.csv", "--to", name, "--conf", cluster.conf, *flags).stdout
    )


def assert_holds(cluster, name, table):
    expected = lines_of(table)
    assert cluster.ask("cells", "table", name) == expected
    rows = [binary(row) for row in sorted(table)]
    assert cluster.ask("get", name, *rows) == expected
    # Only a Get of a single column consults a ROWCOL bloom before reading.
    some = expected[:: 1 + len(expected) // 5000]
    assert cluster.ask("get", name, *("\\:".join(cell.split("\t")[:3]) for cell in some)) == some


def assert_holds_through_compaction(cluster, name, table):
    assert_holds(cluster, name, table)
    cluster.ask("admin", "compact", name)
    assert_holds(cluster, name, table)


def check_every_layout(hbulk, cluster, codec):
    name = f"layouts_{codec}"
    families = [
        f"f{i:02}:COMPRESSION={codec},DATA_BLOCK_ENCODING={encoding},BLOOMFILTER={bloom},BLOCKSIZE=2048"
        for i, (encoding, bloom) in enumerate(itertools.product(ENCODINGS, BLOOMS))
    ]
    cluster.ask("create", name, *families, "--", "\\x80")
    columns = [f"{family[:3]}:{qualifier}" for family in families for qualifier in ["", "q", "q2"]]
    table = random_table(codec, 300, columns)
    table[b"\xfflarge"] = dict.fromkeys(columns, b"")
    for column in columns[1::12]:  # Several of the codec's chunks.
        table[b"\xfflarge"][column] = random.Random(1).randbytes(250_000).hex().encode()
    assert load(hbulk, cluster, name, table)["files"] == 2 * len(families)
    assert_holds_through_compaction(cluster, name, table)
    cluster.ask("admin", "drop", name)


@pytest.mark.parametrize("codec", CODECS)
def test_every_codec_encoding_and_bloom(hbulk, cluster, codec):
    check_every_layout(hbulk, cluster, codec)


def test_zstd_for_hbases_own_codec_on_a_local_root(hbulk, file_cluster):
    check_every_layout(hbulk, file_cluster, "ZSTD")


def test_three_index_levels_and_many_bloom_chunks(hbulk, cluster):
    cluster.ask("create", "deep", "cf:BLOCKSIZE=1024,COMPRESSION=SNAPPY")
    deep = random_table(1, 2500, ["cf:a"], key_prefix=b"\xe9" * 4000)
    load(hbulk, cluster, "./deep", deep, "--like", "deep")
    described = json.loads(hbulk("inspect", "./deep", "--report", "-").stdout)
    assert described["files"][0]["trailer"]["index_levels"] == 3
    load(hbulk, cluster, "deep", deep)
    assert_holds(cluster, "deep", deep)

    # HBase takes the split point from the index.
    cluster.ask("admin", "split", "deep")
    deadline = time.monotonic() + 120
    while len(cluster.ask("describe", "deep")) < 3:
        assert time.monotonic() < deadline
        time.sleep(0.1)
    middle = cluster.ask("describe", "deep")[-1].removeprefix("region\t")
    assert middle in {
        binary(row[:size]) for row in sorted(deep)[1100:1400] for size in range(4000, 4005)
    }

    cluster.ask("create", "chunks", "cf")
    table = {b"\x80" + i.to_bytes(4): {"cf:a": b""} for i in range(0, 250_000 * 997, 997)}
    load(hbulk, cluster, "chunks", table)
    rows = sorted(table)[::7]
    assert cluster.ask("get", "chunks", *map(binary, rows)) == [line(r, "cf:a", "") for r in rows]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_timestamps_ttls_and_nulls(hbulk, cluster, tmp_path, encoding):
    cluster.ask("create", "times", f"cf:VERSIONS=9,DATA_BLOCK_ENCODING={encoding}")
    now = int(time.time() * 1000)
    (tmp_path / "in.csv").write_text(
        f"expired,{now - 5000},1000,a,b\nalive,{now},86400000,a,b\n"
        f"old,0,,zero,b\nold,300,,small,b\nold,{2**62},,huge,b\nold,{now},,now,\\N\n"
    )
    flags = ["--columns", "HBASE_ROW_KEY,HBASE_TS_KEY,HBASE_CELL_TTL,cf:a,cf:b", "--null", "\\N"]
    hbulk("import", "in.csv", "--to", "times", "--conf", cluster.conf, *flags)
    versions = [("huge", 2**62), ("now", now), ("small", 300), ("zero", 0)]
    expected = [
        line("alive", "cf:a", "a", now),
        line("alive", "cf:b", "b", now),
        *(line("old", "cf:a", value, at) for value, at in versions),
        line("old", "cf:b", "b", 2**62),
    ]
    assert cluster.ask("cells", "table", "times", 9) == expected
    cluster.ask("admin", "compact", "times")
    assert cluster.ask("cells", "table", "times", 9) == expected


def test_create_with_splits_takes_the_layout_flags(hbulk, cluster):
    cluster.ask("admin", "drop", "made")
    table = random_table(2, 500, ["a:x", "b:y"])
    flags = ["--create", "--splits", "g,\\xF0", "--compression", "lz4", "--block-encoding", "diff"]
    flags += ["--bloom", "rowprefix:2", "--block-size", "8K"]
    assert load(hbulk, cluster, "made", table, *flags)["created_table"]
    assert cluster.ask("describe", "made") == [
        *(f"family\t{name}\tLZ4\tDIFF\tROWPREFIX_FIXED_LENGTH\t8192\t1" for name in "ab"),
        *(f"region\t{start}" for start in ["", "g", "\\xF0"]),
    ]
    assert_holds_through_compaction(cluster, "made", table)
    assert not load(hbulk, cluster, "made", table, *flags)["created_table"]
    assert_holds(cluster, "made", table)


def test_create_samples_regions_and_keeps_every_version(hbulk, cluster, tmp_path):
    cluster.ask("admin", "drop", "sampled")
    records = [(f"user{i:04}", at) for i in range(2000) for at in (3, 2, 1)]
    (tmp_path / "in.csv").write_text("".join(f"{row},{at},v\n" for row, at in records))
    flags = ["--columns", "HBASE_ROW_KEY,HBASE_TS_KEY,cf:a", "--create", "--regions", 4]
    hbulk("import", "in.csv", "--to", "sampled", "--conf", cluster.conf, *flags)
    starts = [
        region.removeprefix("region\tuser") for region in cluster.ask("describe", "sampled")[2:]
    ]
    assert [round(int(start.ljust(4, "0")), -2) for start in starts] == [500, 1000, 1500]
    assert cluster.ask("cells", "table", "sampled", 9) == [
        line(row, "cf:a", "v", at) for row, at in records
    ]


def test_bad_input_creates_no_table_and_leaves_nothing_staged(hbulk, cluster, tmp_path):
    (tmp_path / "in.csv").write_text("k,v\na,1\nb,1\nb,2\n")
    flags = ["--key", "k", "--family", "cf", "--create", "--splits", "b"]
    flags += ["--conf", cluster.conf, "--staging", f"{cluster.hdfs}/never"]
    message = hbulk("import", "in.csv", "--to", "never", *flags, exit_code=1).stderr
    assert "Nothing was loaded into never." in message
    assert cluster.ask("describe", "never") == []
    assert cluster.ask("hdfs", "list", "/never") == []


def test_unknown_table_or_family_is_reported_before_any_record_is_read(hbulk, cluster):
    cluster.ask("create", "narrow", "cf")
    flags = ["--key", "k", "--family", "other", "--conf", cluster.conf]
    for name, complaint in [("absent", "--create"), ("narrow", 'no column family "other"')]:
        result = hbulk("import", "-", "--to", name, *flags, input="k,v\nbad\n", exit_code=1)
        assert complaint in result.stderr
    hbulk("import", "-", "--to", "narrow", *flags[:2], *flags[4:], input="k,v\na,1\n")
    assert cluster.ask("cells", "table", "narrow")[0].startswith("a\tcf\tv\t")


def test_like_follows_a_tables_regions_and_java_loads_the_files(hbulk, cluster, tmp_path):
    cluster.ask(
        "create", "model", "cf:COMPRESSION=GZ,DATA_BLOCK_ENCODING=PREFIX", "--", "A", "\\xC0"
    )
    table = random_table(3, 500, ["cf:a"])
    load(hbulk, cluster, "./out", table, "--like", "model")
    assert len(manifest_of(tmp_path / "out")) == 3
    layout = json.loads(hbulk("inspect", "./out", "--report", "-").stdout)["files"][0]["layout"]
    assert (layout["compression"], layout["block_encoding"]) == ("GZ", "PREFIX")
    tool = "org.apache.hadoop.hbase.tool.BulkLoadHFilesTool"
    cluster.run("java", tool, (tmp_path / "out").as_uri(), "model")
    assert_holds(cluster, "model", table)


def test_input_output_and_rejects_on_hdfs(hbulk, cluster, tmp_path):
    table = random_table(4, 60_000, ["cf:a", "cf:b"])
    rows = list(table.items())
    cluster.ask("hdfs", "remove", "/in")
    for part, some in enumerate([rows[:10], rows[10:]]):
        (tmp_path / "part").write_bytes(csv_of(dict(some)) + b"bad\r\n")
        cluster.ask("hdfs", "put", f"/in/day={part}/part.csv", tmp_path / "part")
    flags = ["--key", "key", "--encoding", "binary", "--timestamp", TIME, "--conf", cluster.conf]
    flags += ["--rejects", "hdfs:///in/_bad.csv", "--memory", "128M", "--overwrite"]
    for source in ["hdfs:///in", f"{cluster.hdfs}/in/day=*/*.csv"]:
        message = hbulk("import", source, "--to", "hdfs:///in/_out", *flags).stderr
        assert f"rejected  2 records, kept in {cluster.hdfs}/in/_bad.csv" in message
        assert cluster.ask("cells", "hfiles", "/in/_out") == lines_of(table)
    assert cluster.ask("hdfs", "list", "/in") == ["_bad.csv", "_out", "day=0", "day=1"]
