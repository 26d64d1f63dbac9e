"""Peak memory stays within --memory, whatever the input's size and shape. No cluster."""

import hashlib
import json
import random
import resource
import subprocess
import sys

import pytest

from tests.cells import TIME
from tests.conftest import BINARY

MEMORY_MB = 96
# A child inherits its parent's peak, so it is started from a process smaller than pytest.
MEASURE = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def run_within_budget(hbulk, *arguments, exit_code=0, open_files=1024):
    result = subprocess.run(
        [sys.executable, "-c", MEASURE, *hbulk.command(*arguments, "--memory", f"{MEMORY_MB}M")],
        cwd=hbulk.folder,
        env=hbulk.env,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (open_files, open_files)),
    )
    assert result.returncode == exit_code, result.stderr
    assert int(result.stderr.split()[-1]) <= MEMORY_MB * 1024
    assert not any(hbulk.scratch.iterdir())
    return result


def digest(hbulk, folder):
    with subprocess.Popen(
        hbulk.command("scan", folder, "--raw", "--quiet"), stdout=subprocess.PIPE
    ) as scan:
        result = hashlib.file_digest(scan.stdout, "sha1").hexdigest()
    assert scan.returncode == 0
    return result


def events(file):
    subprocess.run([BINARY.with_name("generate"), "long-keys", "1200000"], stdout=file, check=True)
    return ["--columns", "HBASE_ROW_KEY,a:1,a:2,a:3,b:1,b:2,b:3", "--timestamp", TIME]


def one_row_of_many_versions(file):
    file.writelines(b"row,%d,%060d,b\n" % (i * 7919 % 1_000_003, i) for i in range(1_000_000))
    return ["--columns", "HBASE_ROW_KEY,HBASE_TS_KEY,cf:a,cf:b"]


def one_key_many_times(file):
    file.writelines(b"row,%060d\n" % i for i in range(2_000_000))
    return ["--columns", "HBASE_ROW_KEY,cf:a", "--on-duplicate", "last", "--timestamp", TIME]


def megabyte_values(file):
    draw = random.Random(1)
    file.writelines(b'%d,"%s"\n' % (i, draw.randbytes(500_000).hex().encode()) for i in range(150))
    return ["--columns", "HBASE_ROW_KEY,cf:a", "--timestamp", TIME]


def longest_keys(file):
    file.writelines(b"%032767d,a,b\n" % (i * 7919 % 4001) for i in range(4001))
    return ["--columns", "HBASE_ROW_KEY,cf:a,cf:b", "--timestamp", TIME]


@pytest.mark.parametrize(
    "shape", [events, one_row_of_many_versions, one_key_many_times, megabyte_values, longest_keys]
)
def test_spilling_keeps_to_the_budget_and_changes_no_cell(hbulk, tmp_path, shape):
    with (tmp_path / "in.csv").open("wb") as file:
        command = ["import", "in.csv", *shape(file), "--block-encoding", "prefix", "--report", "-"]
    assert json.loads(hbulk(*command, "--to", "./roomy", "--memory", "4G").stdout)["rows"] > 0
    tight = run_within_budget(hbulk, *command, "--to", "./tight", "--threads", 2, open_files=20)
    assert json.loads(tight.stdout)["spilled_runs"] > 2
    assert digest(hbulk, tmp_path / "tight") == digest(hbulk, tmp_path / "roomy")
    hbulk("inspect", "./tight", "--check")


@pytest.mark.parametrize(
    ("start", "filler", "message"),
    [
        (b'a,1\nb,"', b"c,3\n", "in.csv:2: a quote is not closed"),
        (b"a,1\nb,", b",,,,", "in.csv:2: the record is longer than the limit"),
    ],
)
def test_endless_record_is_refused_within_the_budget(hbulk, tmp_path, start, filler, message):
    (tmp_path / "in.csv").write_bytes(start + filler * 30_000_000)
    command = ["import", "in.csv", "--to", "./out", "--columns", "HBASE_ROW_KEY,cf:a"]
    assert message in run_within_budget(hbulk, *command, exit_code=1).stderr


@pytest.mark.parametrize(("families", "exit_code"), [(5, 0), (300, 2)])
def test_families_fit_the_budget_or_are_refused(hbulk, tmp_path, families, exit_code):
    rows = (f"{i}{f',{i * 7919}' * families}\n" for i in range(5_000_000 // families))
    (tmp_path / "in.csv").write_text("".join(rows))
    columns = ",".join(["HBASE_ROW_KEY", *(f"f{i}:q" for i in range(families))])
    command = ["import", "in.csv", "--to", "./out", "--columns", columns, "--compression", "zstd"]
    result = run_within_budget(hbulk, *command, "--threads", 2, exit_code=exit_code)
    assert ("--memory" in result.stderr) == bool(exit_code)
