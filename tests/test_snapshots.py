"""Snapshots and live tables as sources, and `hbulk inspect` on them, against the real HBase."""

import json
import re
import shutil
import signal
import subprocess
import time

import pytest

from tests.cells import TIME, line
from tests.conftest import ROOT, Hbulk

PUBLIC = ROOT / "../shared/data/public"
PREFIX = f"sn_{time.time_ns()}"
TABLE = f"sn_space:{PREFIX}"
SPLIT = f"{PREFIX}_split"
# The last region is the largest by far, and the text is too much for a pipe.
ROWS = [f"a{n}" for n in range(10)] + [f"x{n:05}" for n in range(5000)]
CELLS = [line(row, column, row * 9) for row in ROWS for column in ("f:a", "g:b")]


class Client:
    """hbulk, configured for the cluster."""

    def __init__(self, hbulk, cluster):
        self.hbulk = hbulk
        self.env = {"HBASE_CONF_DIR": str(cluster.conf)}

    def __call__(self, *arguments, **options):
        return self.hbulk(*arguments, env=self.env, **options)

    def start(self, *arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(self.hbulk.command(*arguments), env=self.env, text=True, **pipes)

    def fill(self, table, columns, lines):
        mapping = ["--columns", f"HBASE_ROW_KEY,{columns}", "--timestamp", TIME]
        self("import", "-", "--to", table, *mapping, input="".join(lines))

    def inspect(self, *arguments):
        return json.loads(self("inspect", *arguments, "--report", "-").stdout)

    def temporary_snapshots(self):
        ours = (s for s in self.inspect()["snapshots"] if s["table"] == TABLE)
        return [s for s in ours if s["name"].startswith("hbulk-temporary-")]


@pytest.fixture
def client(hbulk, cluster):
    return Client(hbulk, cluster)


def make_split_table(cluster):
    """With two references to one file, two links, a MOB file and region replicas."""
    cluster.ask("create", SPLIT, "f", "m:IS_MOB=true,MOB_THRESHOLD=1")
    cluster.ask("change", SPLIT, "set", "COMPACTION_ENABLED=false", "REGION_REPLICATION=2")
    for puts in (["a f", "z f"], ["b f", "b m"]):
        cluster.ask("change", SPLIT, "write", *(f"Put {put} q 5 value" for put in puts))
    cluster.ask("change", SPLIT, "split", "k")


@pytest.fixture(scope="module")
def exported(cluster, tmp_path_factory):
    """Makes both tables and their snapshots, and gives the root to which @PREFIX was exported."""
    folder = tmp_path_factory.mktemp("snapshots")
    cluster.ask("create", TABLE, "f:VERSIONS=3", "g:COMPRESSION=GZ", "--", "g", "p")
    lines = (f"{row},{row * 9},{row * 9}\n" for row in ROWS)
    Client(Hbulk(folder), cluster).fill(TABLE, "f:a,g:b", lines)
    make_split_table(cluster)
    commands = [
        f"take {TABLE} {PREFIX} 2 0",
        f"take {TABLE} {PREFIX}_v1 0 0",
        f"export {PREFIX} file://{folder}/root",
        f"take {SPLIT} {SPLIT} 0 0",
        f"put {SPLIT} zz f",
    ]
    cluster.run("java", "Snapshots", *commands)
    yield folder / "root"
    for name in (TABLE, SPLIT):
        cluster.ask("admin", "drop", name)


@pytest.fixture
def table(exported):
    return TABLE


def test_both_formats_and_an_export_give_the_tables_cells(client, hbulk, cluster, exported):
    assert "data.manifest" not in cluster.ask("hdfs", "list", f"/hbase/.hbase-snapshot/{PREFIX}_v1")
    assert client("scan", f"@{PREFIX}").stdout.splitlines() == CELLS
    assert client("scan", f"@{PREFIX}_v1").stdout.splitlines() == CELLS
    assert hbulk("scan", f"@{PREFIX}", "--root", exported).stdout.splitlines() == CELLS


def test_the_cluster_is_asked_for_its_root_only_for_a_live_table(hbulk, cluster, table):
    flags = ["--zk", f"127.0.0.1:{cluster.port}"]
    flags += [f"-Dfs.defaultFS={cluster.hdfs}"]
    flags += [f"-Ddfs.namenode.http-address=127.0.0.1:{cluster.port + 2}"]
    assert "--root" in hbulk("count", f"@{PREFIX}", *flags, exit_code=2).stderr
    assert hbulk("count", table, *flags).stdout == f"{len(ROWS)}\n"


def test_reading_changes_nothing(hbulk, exported):
    def state():
        return {path: path.stat().st_mtime_ns for path in [exported, *exported.rglob("*")]}

    before = state()
    hbulk("scan", f"@{PREFIX}", "--root", exported)
    hbulk("inspect", f"@{PREFIX}", "--root", exported, "--check")
    assert state() == before


@pytest.mark.parametrize("damage", ["missing", "short", "flipped"])
def test_a_damaged_file_fails_the_job_by_name(hbulk, exported, tmp_path, damage):
    root = shutil.copytree(exported, tmp_path / "root")
    file = max(root.glob("archive/data/*/*/*/f/[!.]*"), key=lambda path: path.stat().st_size)
    data = file.read_bytes()
    file.unlink()
    if damage != "missing":
        file.write_bytes(data[:-1] if damage == "short" else data[:99_999] + b"?" + data[100_000:])
    for command in (["scan"], ["count"], ["inspect", "--check"]):
        assert file.name in hbulk(*command, f"@{PREFIX}", "--root", root, exit_code=1).stderr


def test_a_temporary_snapshot_is_gone_after_success_and_failure(client, table):
    assert client("scan", table).stdout.splitlines() == CELLS
    with open("/dev/full", "w") as full:
        command = client.hbulk.command("scan", table)
        assert subprocess.run(command, env=client.env, stdout=full, check=False).returncode == 1
    assert client.temporary_snapshots() == []


@pytest.mark.parametrize("ending", ["interrupt", "closed pipe"])
def test_a_temporary_snapshot_has_a_ttl_and_is_gone_after_an_early_end(client, table, ending):
    with client.start("scan", table) as scan:
        scan.stdout.readline()
        [snapshot] = client.temporary_snapshots()
        assert snapshot["expires"] > snapshot["created"]
        if ending == "interrupt":
            scan.send_signal(signal.SIGINT)
            scan.stdout.read()
        else:
            scan.stdout.close()
        assert scan.wait() != 0
    assert client.temporary_snapshots() == []


def test_an_interrupt_while_the_snapshot_is_taken_leaves_none(client, cluster, table):
    def unfinished():
        return set(cluster.ask("hdfs", "list", "/hbase/.hbase-snapshot/.tmp"))

    before = unfinished()
    with client.start("scan", table) as scan:
        while not (ours := unfinished() - before) and not client.temporary_snapshots():
            assert scan.poll() is None
        scan.send_signal(signal.SIGINT)
        assert "interrupted" in scan.communicate()[1]
    assert not ours & unfinished()
    assert client.temporary_snapshots() == []


def test_scans_of_one_table_can_run_at_once(client, table):
    counts = [client.start("count", table) for _ in range(3)]
    assert [count.communicate()[0] for count in counts] == [f"{len(ROWS)}\n"] * 3


def test_a_kept_snapshot_never_expires_and_replaces_none(client, table):
    name = f"{PREFIX}_kept"
    client("count", table, "--keep-snapshot", name)
    assert client.inspect(f"@{name}")["snapshot"]["expires"] is None
    assert "exists already" in client("count", table, "--keep-snapshot", name, exit_code=1).stderr


def test_a_disabled_table_is_read_even_while_its_file_moves_to_the_archive(client, cluster):
    name = f"{PREFIX}_moving"
    rows = 50_000
    cluster.ask("create", name, "f")
    client.fill(name, "f:a", (f"{n:05},{'v' * 1000}\n" for n in range(rows)))
    cluster.ask("admin", "disable", name)
    with client.start("scan", name, "--threads", 1, "--memory", "128M") as scan:
        scan.stdout.readline()
        cluster.ask("admin", "drop", name)
        assert sum(1 for _ in scan.stdout) == rows - 1
        assert scan.wait() == 0


def test_mistakes_in_naming_a_source_are_explained(client, hbulk, exported):
    unknown = hbulk("scan", "@other", "--root", exported, exit_code=1)
    assert f"It has {PREFIX}." in unknown.stderr
    assert "@NAME" in hbulk("scan", PREFIX, "--root", exported, exit_code=2).stderr
    assert "does not exist" in client("scan", f"{PREFIX}_absent", exit_code=1).stderr
    client("scan", f"@{PREFIX}", "--keep-snapshot", "other", exit_code=2)


def test_inspect_shows_the_same_regions_for_a_table_and_its_snapshots(client, table):
    live = client.inspect(table)
    assert [(r["start_row"], r["files"]) for r in live["regions"]] == [("", 2), ("g", 0), ("p", 2)]
    assert live["families"][0]["settings"]["VERSIONS"] == "3"
    for source in (table, f"@{PREFIX}", f"@{PREFIX}_v1"):
        checked = client.inspect(source, "--check")
        assert (checked["regions"], checked["families"]) == (live["regions"], live["families"])
        assert (len(checked["files"]), checked["faults"]) == (4, 0)
    assert "2.9 times the mean" in client("inspect", table).stdout


@pytest.mark.usefixtures("exported")
def test_references_links_mob_files_and_unflushed_cells(client, cluster):
    listed = client.inspect(SPLIT)
    assert ([r["files"] for r in listed["regions"]], listed["mob"]["files"]) == ([3, 1], 1)
    checked = client.inspect(f"@{SPLIT}", "--check")
    assert (checked["regions"], checked["mob"]) == (listed["regions"], listed["mob"])
    assert len(checked["files"]) == 4
    cells = cluster.ask("cells", "table", SPLIT)
    assert client("scan", f"@{SPLIT}").stdout.splitlines() == cells[:-1]
    assert client("scan", SPLIT).stdout.splitlines() == cells


def test_inspect_lists_the_same_from_the_master_and_from_the_root(client, cluster, table):
    def ours(listing):
        return table in listing["tables"], [s for s in listing["snapshots"] if s["name"] == PREFIX]

    listed, snapshots = ours(client.inspect())
    assert listed
    assert snapshots[0]["table"] == table
    assert ours(client.inspect("--root", f"{cluster.hdfs}/hbase")) == (True, snapshots)


def sources_of(cluster, table, family):
    """The table, a snapshot of it, and its family's one HFile."""
    cluster.ask("admin", "snapshot", table, table)
    [file] = cluster.home.glob(f"hbase/data/default/{table}/*/{family}/[!.]*")
    return table, f"@{table}", file


def test_an_encrypted_family_is_refused_by_name(hbulk, file_cluster):
    client = Client(hbulk, file_cluster)
    file_cluster.ask("create", "locked", "open", "secret:ENCRYPTION=AES")
    file_cluster.ask("change", "locked", "write", "Put r open q 5 a", "Put r secret q 5 hidden")
    assert file_cluster.ask("cells", "table", "locked")[1] == line("r", "secret:q", "hidden", 5)
    table, snapshot, file = sources_of(file_cluster, "locked", "secret")
    for command in ("scan", "count"):
        for source in (table, snapshot):
            refused = client(command, source, exit_code=1)
            assert 'family "secret" of locked is encrypted' in refused.stderr
            assert refused.stdout == ""
        assert f"{file.name} has encrypted blocks" in client(command, file, exit_code=1).stderr

    # The descriptor no longer tells, but the old file stays encrypted until it is compacted.
    file_cluster.ask("change", table, "set", "secret:ENCRYPTION=")
    assert f"{file.name} has encrypted blocks" in client("scan", table, exit_code=1).stderr


def test_a_cell_with_visibility_labels_is_refused_by_name(hbulk, file_cluster):
    client = Client(hbulk, file_cluster)
    file_cluster.ask("create", "labelled", "f")
    file_cluster.ask("change", "labelled", "label", "r", "f", "private")
    for source in sources_of(file_cluster, "labelled", "f"):
        for command in (["scan"], ["scan", "--raw"], ["scan", "--format", "csv"], ["count"]):
            refused = client(*command, source, exit_code=1)
            assert re.search("the cell r/f:.* has visibility labels", refused.stderr)
            assert "private" not in refused.stdout


@pytest.mark.skipif(not PUBLIC.exists(), reason=f"{PUBLIC} is absent")
def test_public_snapshots(hbulk):
    def scan(root, name, *flags):
        source = [f"@{name}", "--root", PUBLIC / root]
        return hbulk("scan", *source, "--format", "cells", *flags).stdout.splitlines()

    cells = [line(f"{n:02}", "cf:a", f"value{n}", 1617828990) for n in range(100)]
    for name in ("test-snapshot", "test-snappy-snapshot"):
        assert scan("java-bigtable-hbase/e2e-2022/data", name) == cells
    for root in ("it-2021", "localfs-2021"):
        fields = [c.split("\t") for c in scan(f"java-bigtable-hbase/{root}/data", "test-snapshot")]
        assert [(f[0], f[5]) for f in fields] == sorted(
            (f"{n}", f"value{n}") for n in range(1, 101)
        )
    # Its cells outlived their family's TTL long ago.
    assert scan("phoenix/index-tool-result", "phoenixtoolresultsnapshot") == []
    for root in (PUBLIC / "phoenix/snapshots47").iterdir():
        assert bool(scan(root, root.name)) == ("CATALOG" in root.name)
        hbulk("inspect", f"@{root.name}", "--root", root, "--check")
