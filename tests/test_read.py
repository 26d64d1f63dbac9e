"""`hbulk scan` and `hbulk inspect`, on files that the real HBase wrote or reads."""

import itertools
import json
import re
import resource
import shutil

import pytest

from tests.test_import_budget import MEMORY_MB, run_within_budget

CODECS = ["NONE", "GZ", "SNAPPY", "LZ4", "ZSTD"]
ENCODINGS = ["NONE", "PREFIX", "DIFF", "FAST_DIFF", "ROW_INDEX_V1"]
BLOOMS = ["NONE", "ROW", "ROWCOL", "ROWPREFIX_FIXED_LENGTH"]
CHECKSUMS = ["CRC32C", "CRC32", "NULL"]
EXTRAS = ["", "-tags", "-ids-huge", "-tags-dictionary", "-tags-dictionary-ids"]

# Each codec and each encoding meets every other, and every extra. See WriteHFiles.java.
LAYOUTS = [
    f"{codec}-{encoding}-{BLOOMS[n % 4]}-{CHECKSUMS[n % 3]}{EXTRAS[(n + n // 5) % 5]}"
    for n, (codec, encoding) in enumerate(itertools.product(CODECS, ENCODINGS))
]
# hbulk only reads these codecs.
READ_ONLY_LAYOUTS = [
    f"{codec}-{rest}"
    for codec in ("LZO", "BZIP2")
    for rest in ("NONE-ROW-CRC32C-ids-huge", "FAST_DIFF-ROWCOL-CRC32-tags-dictionary")
]
ZSTD_LAYOUTS = [layout for layout in LAYOUTS if layout.startswith("ZSTD")]


def uncompressed(layout):
    return "NONE-" + layout.partition("-")[2]


@pytest.fixture(scope="module")
def written(cluster, tmp_path_factory):
    """A folder with one directory of HBase's making for each layout."""
    folder = tmp_path_factory.mktemp("hbase-files")
    streams = [f"{layout}-stream" for layout in ZSTD_LAYOUTS]
    twins = {uncompressed(layout) for layout in READ_ONLY_LAYOUTS} - set(LAYOUTS)
    layouts = [*LAYOUTS, *streams, *READ_ONLY_LAYOUTS, *twins]
    cluster.run("java", "WriteHFiles", folder.as_uri(), *layouts)
    return folder


def scan(hbulk, *arguments, **options):
    return hbulk("scan", "--raw", *arguments, **options).stdout.splitlines()


def check(hbulk, source, *arguments, exit_code=0):
    result = hbulk("inspect", source, "--check", "--report", "-", *arguments, exit_code=exit_code)
    return json.loads(result.stdout)["files"]


def hbase_cells(cluster, path):
    """What is stored, but only the first of equal keys, as in a raw scan."""
    stored = cluster.ask("cells", "hfiles", path.as_uri())
    return [next(equal) for _, equal in itertools.groupby(stored, lambda c: c.split("\t")[:5])]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_reads_what_hbase_writes(hbulk, cluster, written, layout):
    assert scan(hbulk, written / layout) == hbase_cells(cluster, written / layout)
    [file] = check(hbulk, written / layout)
    found = [file["layout"][name] for name in ("compression", "block_encoding", "bloom")]
    assert found == layout.split("-")[:3]
    assert file["cells"] == 1000


@pytest.mark.parametrize("layout", READ_ONLY_LAYOUTS)
def test_reads_codecs_that_it_cannot_write(hbulk, cluster, written, layout):
    assert scan(hbulk, written / layout) == hbase_cells(cluster, written / uncompressed(layout))
    assert check(hbulk, written / layout)[0]["layout"]["compression"] == layout.partition("-")[0]


@pytest.mark.parametrize("layout", ZSTD_LAYOUTS)
def test_reads_both_layouts_of_zstd(hbulk, written, layout):
    bare, stream = written / layout, written / f"{layout}-stream"
    assert scan(hbulk, stream) == scan(hbulk, bare)
    assert check(hbulk, bare)[0]["layout"]["zstd_layout"] == "bare frames"
    assert check(hbulk, stream)[0]["layout"]["zstd_layout"] == "block stream"


@pytest.mark.parametrize(("codec", "encoding"), list(zip(CODECS, ENCODINGS, strict=True)))
def test_hbase_reads_what_scan_reads_in_our_files(hbulk, cluster, tmp_path, codec, encoding):
    rows = (f"é{n * 7919 % 5000},{n % 3},{'x\\' * (n % 150)}\n" for n in range(5000))
    (tmp_path / "in.csv").write_text("key,a,bb\n" + "".join(rows), encoding="utf-8")
    layout = ["--compression", codec, "--block-encoding", encoding, "--block-size", 1024]
    hbulk("import", "in.csv", "--to", "./out", "--key", "key", "--family", "cf", *layout)
    cells = scan(hbulk, "./out")
    assert len(cells) == 10000
    assert cells == hbase_cells(cluster, tmp_path / "out")
    check(hbulk, "./out")


def test_reads_from_hdfs(hbulk, cluster, written):
    local = written / LAYOUTS[13]
    remote = f"{cluster.hdfs}/rd_{written.name}"
    cluster.ask("hdfs", "put", f"{remote}/cf/file", local / "cf/file")
    try:
        assert scan(hbulk, remote, "--conf", cluster.conf) == hbase_cells(cluster, local)
        check(hbulk, remote, "--conf", cluster.conf)
    finally:
        cluster.ask("hdfs", "remove", remote)


def test_damage_names_file_and_offset(hbulk, written, tmp_path):
    shutil.copytree(written / LAYOUTS[0], tmp_path / "out")
    file = tmp_path / "out/cf/file"
    damaged = bytearray(file.read_bytes())
    damaged[100] ^= 1
    file.write_bytes(damaged)
    place = f"{file.as_uri()}: at byte 0: "
    assert place in hbulk("scan", "./out", exit_code=1).stderr
    assert place in hbulk("inspect", "./out", "--check", exit_code=1).stdout
    hbulk("inspect", "./out")

    file.write_bytes(damaged[:-1])
    assert "without an HFile's trailer" in hbulk("scan", "./out", exit_code=1).stderr
    assert check(hbulk, "./out", exit_code=1)[0]["fault"]


def test_merges_more_files_than_it_may_open(hbulk, tmp_path):
    keys = [f"{n:04}" for n in range(500)]
    (tmp_path / "in.csv").write_text("".join(f"{key},1,2\n" for key in keys))
    splits = ",".join(keys[1:])
    hbulk(
        "import",
        "in.csv",
        "--to",
        "./out",
        "--columns",
        "HBASE_ROW_KEY,a:q,b:q",
        "--splits",
        splits,
    )
    assert len(list(tmp_path.glob("out/*/*"))) == 1000

    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (24, 24))

    places = [line.split("\t")[:2] for line in scan(hbulk, "./out", preexec_fn=few_files)]
    assert places == [[key, family] for key in keys for family in "ab"]
    assert len(scan(hbulk, "./out", "--limit", 3)) == 6


@pytest.mark.parametrize(
    ("files", "block_size", "fit"), [(250, "1K", True), (20, "1M", True), (100, "1M", False)]
)
def test_overlapping_files_fit_the_budgets_or_are_refused(hbulk, tmp_path, files, block_size, fit):
    rows = 30_000 if block_size == "1M" else 300
    text = "".join(f"{n:06},{n:060}\n" for n in range(rows))
    layout = ["--block-size", block_size, "--compression", "zstd"]
    hbulk("import", "-", "--to", "./one", "--columns", "HBASE_ROW_KEY,f:q", *layout, input=text)
    [file] = tmp_path.glob("one/f/*")
    (tmp_path / "many").mkdir()
    for n in range(files):
        (tmp_path / f"many/{n}").hardlink_to(file)

    command = ["scan", "./many", "--threads", 2]
    result = run_within_budget(hbulk, *command, exit_code=int(not fit), open_files=40)
    if fit:
        assert result.stdout.splitlines() == hbulk("scan", "./one").stdout.splitlines()
        return
    assert f"{files} files that overlap" in result.stderr
    times = int(re.search(r"Give --memory (\d+) times", result.stderr)[1])
    assert hbulk("count", "./many", "--memory", f"{times * MEMORY_MB}M").stdout == f"{rows}\n"
