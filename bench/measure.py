"""Timing commands, and judging the figures against their targets."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    output: str


def run(command: Sequence[object], env: Mapping[str, str] | None = None) -> Run:
    """Times a whole process, start-up included."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(words, env=env, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    if process.returncode != 0:
        raise SystemExit(f"failed: {' '.join(words)}\n{output}")
    return Run(seconds, usage.ru_maxrss * 1024, output)


def repeat(count: int, prepare: Callable[[], object], once: Callable[[], Run]) -> list[Run]:
    runs = []
    for _ in range(count):
        prepare()
        os.sync()  # So that no run pays for the writes of the one before.
        runs.append(once())
    return runs


def median(runs: Sequence[Run]) -> float:
    return statistics.median(run.seconds for run in runs)


def best(runs: Sequence[Run]) -> float:
    return min(run.seconds for run in runs)


@dataclass(frozen=True)
class Figure:
    case: str
    ours: str
    peer: str
    result: str
    target: str
    met: bool | None  # None for a figure that is only reported.

    HEADER = "| Case | hbulk | Against | Result | Target |\n|---|---|---|---|---|"

    def __str__(self) -> str:
        target = self.target + (" **missed**" if self.met is False else "")
        return f"| {self.case} | {self.ours} | {self.peer} | {self.result} | {target} |"


def speedup(case: str, ours: float, peer: str, theirs: float, target: float | None) -> Figure:
    ratio = theirs / ours
    return Figure(
        case,
        f"{ours:.2f} s",
        f"{peer} {theirs:.2f} s",
        f"{ratio:.2f}x" if ratio < 5 else f"{ratio:.1f}x",
        "" if target is None else f"{target:g}x",
        None if target is None else ratio >= target,
    )


def require_same(what: str, ours: object, theirs: object) -> None:
    if ours != theirs:
        raise SystemExit(f"{what}: the outputs differ: {ours} and {theirs}")


def peak_figure(case: str, runs: Sequence[Run]) -> Figure:
    peak = max(each.peak_bytes for each in runs) / 2**20
    return Figure(case, f"{peak:.0f} MB", "", "", "256 MB", peak <= 256)
