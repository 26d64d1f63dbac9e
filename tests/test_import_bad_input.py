"""Bad records, duplicates and failures: clear errors, nothing lost, nothing left. No cluster."""

import csv
import json
import os
import pty
import resource
import signal
import subprocess

import pytest

from tests.cells import TIME, line

IMPORT = ["import", "in.csv", "--to", "./out", "--key", "k", "--family", "cf"]
TIMED = [*IMPORT, "--timestamp-column", "at"]
HEADER = "k,at,v\n"
BAD_RECORDS = [
    ("b,2", "expected 3 fields but found 2"),
    ("b,2,x,", "expected 3 fields but found 4"),
    ('b,2,"open', "a quote is not closed"),
    ('b,2,"x"y', "text follows a closing quote"),
    (",2,x", "the row key is empty"),
    ("b" * 32768 + ",2,x", "the row key has 32768 bytes"),
    ("b,01/02/2024,x", '"01/02/2024" is not a timestamp'),
    ("b,-1,x", '"-1" is not a timestamp'),
]


def files_in(folder):
    return {path.name for path in folder.iterdir()} - {".scratch"}


def rejects_in(path):
    with path.open(newline="", encoding="latin-1") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(("record", "reason"), BAD_RECORDS, ids=range(len(BAD_RECORDS)))
def test_bad_record_stops_the_job_and_says_where(hbulk, tmp_path, record, reason):
    (tmp_path / "in.csv").write_text(f'{HEADER}a,1,"two\nlines"\n{record}\nc,3,z\n')
    message = hbulk(*TIMED, exit_code=1).stderr
    assert message.startswith("error: in.csv:4: ")
    for part in [reason, record[:100], "Nothing was written to ./out.", "--rejects"]:
        assert part in message
    assert files_in(tmp_path) == {"in.csv"}


def test_rejects_keep_records_verbatim_with_place_and_reason(hbulk, tmp_path):
    text = "".join(f"{record}\ngood{i},1,x\n" for i, (record, _) in enumerate(BAD_RECORDS))
    (tmp_path / "in.csv").write_bytes((HEADER + text).encode() + b'"a\r\nb",1\n\xff,1,x\n')
    hbulk(*TIMED, "--rejects", "bad.csv", "--max-rejects", 10)
    kept = rejects_in(tmp_path / "bad.csv")
    expected = [*BAD_RECORDS, ('"a\r\nb",1', "found 2"), ("\xff,1,x", "not valid UTF-8")]
    assert [(row["file"], int(row["line"]), row["record"]) for row in kept] == [
        ("in.csv", 2 + 2 * i, record) for i, (record, _) in enumerate(expected)
    ]
    assert all(reason in row["reason"] for row, (_, reason) in zip(kept, expected, strict=True))
    assert len(hbulk("scan", "./out").stdout.splitlines()) == len(BAD_RECORDS)


def test_users_text_stays_text(hbulk, tmp_path):
    (tmp_path / "in.csv").write_text(f"{HEADER}=1+1\x1b[2J\n'quoted\na,1,x\n")
    assert "=1+1\\x1B[2J" in hbulk(*TIMED, exit_code=1).stderr
    hbulk(*TIMED, "--rejects", "bad.csv")
    assert [row["record"] for row in rejects_in(tmp_path / "bad.csv")] == [
        "'=1+1\x1b[2J",
        "''quoted",
    ]


@pytest.mark.parametrize("threads", [1, 4])
def test_errors_and_rejects_follow_input_order(hbulk, tmp_path, threads):
    bad = range(50_000, 200_000, 997)
    rows = (f"k{i}\n" if i in bad else f"k{i},1,{'x' * 20}\n" for i in range(2, 200_000))
    (tmp_path / "in.csv").write_text(HEADER + "".join(rows))
    assert "in.csv:50000: " in hbulk(*TIMED, "--threads", threads, exit_code=1).stderr
    hbulk(*TIMED, "--threads", threads, "--rejects", "bad.csv")
    assert [int(row["line"]) for row in rejects_in(tmp_path / "bad.csv")] == list(bad)


@pytest.mark.parametrize(
    ("bad", "limit", "exit_code"),
    [(10, None, 0), (11, None, 1), (3, "3", 0), (3, "2", 1), (25, "20%", 0), (26, "20%", 1)],
)
def test_too_many_rejects_stop_the_job(hbulk, tmp_path, bad, limit, exit_code):
    (tmp_path / "in.csv").write_text(HEADER + "bad\n" * bad + "a,1,x\n" * 100)
    flags = ["--rejects", "bad.csv", *(["--max-rejects", limit] if limit else [])]
    message = hbulk(*TIMED, *flags, exit_code=exit_code).stderr
    assert len(rejects_in(tmp_path / "bad.csv")) == bad
    assert ("--max-rejects" in message) == (not (tmp_path / "out").exists()) == bool(exit_code)


def test_rejects_never_replace_other_data(hbulk, tmp_path):
    (tmp_path / "in.csv").write_text(HEADER + "a,1,x\n")
    (tmp_path / "notes.csv").write_text("mine")
    assert "an input" in hbulk(*TIMED, "--rejects", "./in.csv", exit_code=2).stderr
    assert "not a rejects file" in hbulk(*TIMED, "--rejects", "notes.csv", exit_code=2).stderr
    assert (tmp_path / "notes.csv").read_text() == "mine"


@pytest.mark.parametrize("flags", [[], ["--rejects", "bad.csv"]])
def test_conflicting_duplicate_names_both_records(hbulk, tmp_path, flags):
    (tmp_path / "in.csv").write_text('k,a,b\nu,1,"x"\nv,1,x\nu,1,y\n')
    message = hbulk(*IMPORT, *flags, exit_code=1).stderr
    assert message.startswith('error: in.csv:4: row "u", column "cf:b": "y" differs')
    for part in ['in.csv:2: u,1,"x"', "in.csv:4: u,1,y", "--on-duplicate"]:
        assert part in message
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("keep", ["first", "last"])
@pytest.mark.parametrize("threads", [1, 2, 7])
def test_on_duplicate_follows_input_order(hbulk, tmp_path, keep, threads):
    keys, count = 1000, 150_000
    for part, name in enumerate(["in.csv", "0-second.csv"]):
        numbers = range(part * count, (part + 1) * count)
        (tmp_path / name).write_text(
            "k,a,b\n" + "".join(f"{i % keys:03},{i},{i}\n" for i in numbers)
        )
    flags = ["--on-duplicate", keep, "--threads", threads, "--timestamp", TIME, "--report", "-"]
    report = json.loads(hbulk(*IMPORT[:2], "0-second.csv", *IMPORT[2:], *flags).stdout)
    kept = range(keys) if keep == "first" else range(2 * count - keys, 2 * count)
    assert hbulk("scan", "./out").stdout.splitlines() == [
        line(f"{i % keys:03}", column, str(i)) for i in kept for column in ["cf:a", "cf:b"]
    ]
    assert (report["records_written"], report["records_merged"]) == (keys, 2 * count - keys)


def test_on_duplicate_picks_whole_records_and_keeps_those_that_agree(hbulk, tmp_path):
    for name, text in {"in": "k,a,b\nu,1,1", "2": "k,b,c\nu,2,2", "3": "k,c,d\nu,2,3"}.items():
        (tmp_path / f"{name}.csv").write_text(text)
    flags = ["--on-duplicate", "last", "--timestamp", TIME]
    hbulk(*IMPORT[:2], "2.csv", "3.csv", *IMPORT[2:], *flags)
    assert hbulk("scan", "./out").stdout.splitlines() == [
        line("u", "cf:b", "2"),
        line("u", "cf:c", "2"),
        line("u", "cf:d", "3"),
    ]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (b"", "--allow-empty"),
        (b"k,v\n\n", "--allow-empty"),
        (b"k;v\na;1\n", "--delimiter ';'"),
        (b"Sales in June\nk,v\na,1\n", "--skip-lines"),
        (b"K,v\na,1\n", 'The columns are "K, v"'),
        (b"v, k\n1, a\n", "--delimiter ', '"),
        (b"k,v,v\na,1,2\n", 'fields 2 and 3 are both column "cf:v"'),
        (b",k,v\n0,a,1\n", "field 1 has no name"),
        (b"k\na\n", "no column is left"),
        (b"k,../x:v\na,1\n", "cannot name a column family"),
        (b"k,HBASE_CELL_VISIBILITY,v\na,secret,1\n", "cannot store HBASE_CELL_VISIBILITY"),
        (b"k,HBASE_CELL_TTL,v\na,soon,1\n", '"soon" is not a TTL'),
        ("k,v\na,1\n".encode("utf-16"), "--encoding"),
        (b"k," * 50_001, "more columns than the limit of 50000"),
    ],
    ids=range(14),
)
def test_unusable_file_names_the_cause(hbulk, tmp_path, text, advice):
    (tmp_path / "in.csv").write_bytes(text)
    assert advice in hbulk(*IMPORT, exit_code=1).stderr
    assert files_in(tmp_path) == {"in.csv"}


def test_allow_empty_makes_an_empty_directory(hbulk, tmp_path):
    (tmp_path / "in.csv").write_text(HEADER)
    hbulk(*IMPORT, "--allow-empty", "--regions", 4)
    assert hbulk("scan", "./out").stdout == ""


@pytest.mark.parametrize(
    "flags",
    [
        ["--compression", "zip"],
        ["--bloom", "rowprefix"],
        ["--block-size", "100"],
        ["--memory", "1M"],
        ["--memory", "lots"],
        ["--threads", "0"],
        ["--delimiter", ""],
        ["--quote", "ab"],
        ["--encoding", "klingon"],
        ["--timestamp", "yesterday"],
        ["--splits", "a,,b"],
        ["--splits", "a", "--regions", "2"],
        ["--max-rejects", "5"],
        ["--rejects", "bad.csv", "--max-rejects", "some"],
        ["--no-header"],
        ["--columns", "a,b"],
        ["--create"],
        ["--unknown"],
    ],
    ids=" ".join,
)
def test_wrong_usage_exits_2(hbulk, tmp_path, flags):
    (tmp_path / "in.csv").write_text(HEADER + "a,1,x\n")
    assert hbulk(*IMPORT, *flags, exit_code=2).stderr.startswith("error: ")
    assert files_in(tmp_path) == {"in.csv"}


def test_existing_output_is_replaced_only_on_request_and_on_success(hbulk, tmp_path):
    (tmp_path / "in.csv").write_text("k,old:v\na,1\n")
    hbulk(*IMPORT, "--timestamp", TIME)
    (tmp_path / "in.csv").write_text("k,v\nb,1\nb,2\n")
    assert "--overwrite" in hbulk(*IMPORT, exit_code=1).stderr
    hbulk(*IMPORT, "--overwrite", exit_code=1)
    assert hbulk("scan", "./out").stdout.splitlines() == [line("a", "old:v", "1")]
    hbulk(*IMPORT, "--overwrite", "--on-duplicate", "last", "--timestamp", TIME)
    assert hbulk("scan", "./out").stdout.splitlines() == [line("b", "cf:v", "2")]
    assert files_in(tmp_path / "out") == {"_manifest.json", "cf"}


def test_overwrite_never_clears_a_directory_of_other_files(hbulk, tmp_path):
    (tmp_path / "in.csv").write_text(HEADER + "a,1,x\n")
    message = hbulk(*IMPORT[:3], "./", *IMPORT[4:], "--overwrite", exit_code=1).stderr
    assert "which hbulk did not write" in message
    assert files_in(tmp_path) == {"in.csv"}


@pytest.mark.parametrize("memory", ["1G", "64M"])
def test_failed_write_gives_one_error_and_leaves_no_litter(hbulk, tmp_path, memory):
    (tmp_path / "in.csv").write_text(HEADER + "".join(f"{i},1,x\n" for i in range(1_000_000)))

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    flags = ["--memory", memory, "--report", "report.json"]
    message = hbulk(*IMPORT, *flags, exit_code=1, preexec_fn=limit_file_size).stderr
    assert message.count("error:") == 1
    assert f"cannot write {hbulk.scratch if memory == '64M' else tmp_path / 'out'}" in message
    assert files_in(tmp_path) == {"in.csv", "report.json"}
    assert json.loads((tmp_path / "report.json").read_text())["exit_code"] == 1


def test_terminal_shows_progress_and_ctrl_c_cleans_up(hbulk, tmp_path):
    screen, terminal = pty.openpty()
    command = hbulk.command("import", "-", *IMPORT[2:])
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stderr=terminal) as job:
        os.close(terminal)
        job.stdin.write(b"k,v\na,1\n")
        job.stdin.flush()
        shown = b""
        while b"\rreading  8 B" not in shown:
            shown += os.read(screen, 1000)
        job.send_signal(signal.SIGINT)
        assert job.wait() == 1
    os.close(screen)
    assert files_in(tmp_path) == set()


def test_job_that_was_killed_is_not_taken_for_finished_and_can_run_again(hbulk, tmp_path):
    command = hbulk.command("import", "-", *IMPORT[2:])
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE) as job:
        job.stdin.write(b"k,v\n" + b"a,1\n" * 1_000_000)  # More than a pipe holds.
        job.kill()
    hbulk("scan", "./out", exit_code=1)
    (tmp_path / "in.csv").write_text("k,v\na,1\n")
    hbulk(*IMPORT)
    assert files_in(tmp_path / "out") == {"_manifest.json", "cf"}
