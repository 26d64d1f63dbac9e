"""copy, diff and --verify, with the real HBase as the judge."""

import hashlib
import json
import time

import pytest

from tests.cells import line
from tests.test_cluster import NAMES
from tests.test_copy import HASHED
from tests.test_scan_history import FIRST_SEED, History

EVERY_VERSION = 99


def rekeyed(cells):
    def hashed(cell):
        row = cell.split("\t")[0].encode().decode("unicode_escape").encode("latin-1")
        return hashlib.md5(row).hexdigest()[:4] + cell

    return sorted(map(hashed, cells), key=lambda cell: cell[:4])


def make_table(cluster, family, *mutations):
    name = next(NAMES)
    cluster.ask("create", name, family)
    if mutations:
        cluster.ask("change", name, "write", *mutations)
    return name


def test_a_table_with_a_history_keeps_its_cells_and_settings(hbulk, cluster):
    history = History(hbulk, cluster, FIRST_SEED)
    history.create()
    history.change("set", "plain:IN_MEMORY=true", "NORMALIZATION_ENABLED=false")
    for step in ["write", "bulk_load", "write", "alter"]:
        getattr(history, step)()
    source, conf = history.table, ["--conf", cluster.conf]
    cells = cluster.ask("cells", "table", source, EVERY_VERSION)

    same, hashed = next(NAMES), next(NAMES)
    hbulk("copy", f"@{history.snapshot()}", "--to", same, "--create", "--verify", *conf)
    assert cluster.ask("cells", "table", same, EVERY_VERSION) == cells
    assert cluster.ask("describe", same) == cluster.ask("describe", source)

    hbulk("copy", source, "--to", hashed, "--create", "--key", HASHED, "--verify", *conf)
    assert cluster.ask("cells", "table", hashed, EVERY_VERSION) == rekeyed(cells)
    assert cluster.ask("settings", hashed) == cluster.ask("settings", source)
    assert len(cluster.ask("describe", hashed)) == len(cluster.ask("describe", source))
    hbulk("diff", source, hashed, "--key", HASHED, *conf)

    cluster.ask("change", hashed, "write", "Put zz plain a 5 extra")
    differs = hbulk("diff", source, hashed, "--key", HASHED, *conf, exit_code=4)
    assert differs.stdout.startswith("> zz\tplain\ta\t5\tPut\textra\n")
    for table in [source, same, hashed]:
        cluster.ask("admin", "drop", table)


def test_cell_ttls_and_raw_delete_markers_take_effect_in_the_copy(hbulk, cluster):
    hour, now = 3_600_000, int(time.time() * 1000)
    source = make_table(
        cluster,
        "cf:VERSIONS=5,KEEP_DELETED_CELLS=TRUE",
        f"Put a cf q {now} lasting {hour}",
        "Put b cf q 1 deleted",
        "DeleteFamily b cf q 5",
    )
    copy, flags = next(NAMES), ["--key", "upper(key)", "--raw", "--conf", cluster.conf]
    hbulk("copy", source, "--to", copy, "--create", "--verify", *flags)
    cluster.ask("change", copy, "write", "Put B cf late 4 hidden")
    assert cluster.ask("cells", "table", copy) == [line("A", "cf:q", "lasting", now)]
    assert line("B", "cf:q", "deleted", 1) in cluster.ask("cells", "table", copy, 5, "raw")
    cluster.ask("admin", "snapshot", copy, copy)
    assert cluster.ask("ttls", copy) == [f"A {hour}"]


def test_cells_that_the_target_hides_are_reported_by_default(hbulk, cluster):
    source = make_table(cluster, "cf", *(f"Put {row} cf q 5 new" for row in "abc"))
    conf = ["--conf", cluster.conf]
    empty = make_table(cluster, "cf")
    assert "verified" not in hbulk("copy", source, "--to", empty, *conf).stderr

    target = make_table(cluster, "cf", "DeleteFamily b cf q 9")
    hidden = hbulk("copy", source, "--to", target, *conf, exit_code=4).stdout
    assert "does not show 1 cell" in hidden
    assert "< " + line("b", "cf:q", "new", 5) in hidden
    assert cluster.ask("cells", "table", target) == [line(row, "cf:q", "new", 5) for row in "ac"]

    load = ["import", "-", "--to", target, "--key", "k", *conf]
    hbulk(*load, input="k,HBASE_TS_KEY,q\na,4,older\n", exit_code=4)
    hbulk(*load, "--no-verify", input="k,HBASE_TS_KEY,q\na,4,older\n")
    assert "verified  1 cell visible" in hbulk(*load, "--verify", input="k,q\na,newer\n").stderr


def test_a_failed_copy_creates_no_table(hbulk, cluster):
    source, target = make_table(cluster, "cf", "Put a cf q 5 v", "Put b cf q 5 v"), next(NAMES)
    copy = ["copy", source, "--to", target, "--create", "--conf", cluster.conf]
    assert f"Nothing was loaded into {target}" in hbulk(*copy, "--key", "q", exit_code=1).stderr
    hbulk(*copy, "--dry-run")
    assert target not in hbulk("inspect", "--conf", cluster.conf).stdout


@pytest.mark.parametrize("way", ["conf", "zk"])
def test_a_copy_reaches_a_second_cluster(hbulk, cluster, file_cluster, way):
    table = make_table(cluster, "cf:COMPRESSION=ZSTD", "Put a cf q 5 v", "Put b cf q 6 w")
    other = ["--to-conf", file_cluster.conf]
    if way == "zk":
        codec = "org.apache.hadoop.hbase.io.compress.zstd.ZstdCodec"
        other = ["--to-zk", f"127.0.0.1:{file_cluster.port}"]
        other += ["--to-D", f"hbase.io.compress.zstd.codec={codec}"]
    flags = ["--conf", cluster.conf, *other]
    hbulk("copy", table, "--to", table, "--create", "--verify", *flags)
    assert file_cluster.ask("cells", "table", table) == cluster.ask("cells", "table", table) != []
    hbulk("diff", table, table, *flags)
    file_cluster.ask("change", table, "write", "Put c cf q 7 x")
    hbulk("diff", table, table, *flags, exit_code=4)


def test_runs_spill_to_hdfs_and_remote_traffic_keeps_to_the_bandwidth(hbulk, cluster, tmp_path):
    (tmp_path / "in.csv").write_text("".join(f"{i * 7919},{i:0100}\n" for i in range(400_000)))
    scratch = f"/{next(NAMES)}"
    load = ["import", "in.csv", "--columns", "HBASE_ROW_KEY,cf:a", "--timestamp", 1]
    tight = ["--memory", "64M", "--spill-dir", cluster.hdfs + scratch, "--conf", cluster.conf]
    hbulk(*load, "--to", "./roomy")
    spilled = hbulk(*load, "--to", "./tight", *tight, "--bandwidth", "8M", "--report", "-")
    report = json.loads(spilled.stdout)
    assert report["spilled_runs"] > 1
    assert 2 * report["spilled_bytes"] <= 8 * 2**20 * (report["seconds"] + 0.1)
    assert cluster.ask("hdfs", "list", scratch) == []
    hbulk("diff", "./roomy", "./tight")
