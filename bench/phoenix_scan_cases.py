"""The benchmark's cases for reading Phoenix tables."""

import json
import re
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from bench.import_cases import OUR_RUNS
from bench.measure import Figure, Run, median, peak_figure, repeat, require_same, run, speedup
from bench.phoenix_cases import LOADED, PhoenixCases
from bench.scan_cases import TIGHT, ScanCases, remove
from bench.workload import HBULK

FIVE_DAYS = "DAY_ID BETWEEN '20200601' AND '20200605'"

# Java and hbulk end a fraction of a second with different numbers of zeros.
FRACTION = re.compile(rb"(:\d\d\.\d*?)0*,")


def digest(path: Path) -> tuple[int, int]:
    """Of the lines in any order."""
    with path.open("rb") as text:
        sums = [zlib.crc32(FRACTION.sub(rb"\1,", line)) for line in text]
    return len(sums), sum(sums)


class PhoenixScanCases:
    def __init__(self, phoenix: PhoenixCases) -> None:
        self.phoenix = phoenix
        self.cluster = phoenix.cluster
        self.output = phoenix.imports.folder / "orders.csv"

    @cached_property
    def snapshot(self) -> str:
        self.cluster.ask("admin", "snapshot", self.phoenix.table, "phoenix-orders")
        return "@phoenix-orders"

    def time_scan(self, count: int, source: str, *flags: object) -> list[Run]:
        target = ["--to", self.output, "--conf", self.cluster.conf, "--quiet", "--report", "-"]
        command = [HBULK, "scan", source, *flags, *target]
        return repeat(count, lambda: remove(self.output), lambda: run(command))

    def time_select(self, where: str) -> float:
        """With no ORDER BY, which would slow it."""
        query = f"SELECT * FROM {self.phoenix.table} WHERE {where}"
        return ScanCases(self.phoenix.imports).peer("java", "SelectPeer", query, self.output)[0]

    def phoenix_scan(self) -> Iterator[Figure]:
        bytes_read = []
        for case, where in [("Five days of thirty", FIVE_DAYS), ("The whole table", "TRUE")]:
            theirs = self.time_select(where)
            their_rows = digest(self.output)
            runs = self.time_scan(OUR_RUNS, self.snapshot, "--where", where)
            require_same(case, digest(self.output), their_rows)
            bytes_read.append(json.loads(runs[-1].output)["bytes_read"])
            yield speedup(f"{case}, Phoenix snapshot to CSV", median(runs), "JDBC", theirs, 8)
            live = median(self.time_scan(OUR_RUNS, self.phoenix.table, "--where", where))
            yield speedup("The same from the live table", live, "JDBC", theirs, None)
        unordered = median(self.time_scan(OUR_RUNS, self.snapshot, "--unordered"))
        yield speedup("The whole snapshot, `--unordered`", unordered, "ordered", median(runs), None)
        share = bytes_read[0] / bytes_read[1]
        yield Figure("Bytes read for five days", f"{share:.1%}", "", "", "20%", share < 0.2)
        remove(self.output)

    def phoenix_scan_budget(self) -> Iterator[Figure]:
        rows = 10 * self.phoenix.rows
        text = self.phoenix.generate(rows)
        self.phoenix.create(LOADED, indexed=False)
        self.phoenix.hbulk(text, LOADED)
        text.unlink()
        runs = self.time_scan(1, LOADED, *TIGHT)
        require_same("rows", json.loads(runs[0].output)["rows"], rows)
        remove(self.output)
        self.cluster.ask("sql", f"DROP TABLE {LOADED}")
        case = "Ten times the Phoenix table to CSV, `--memory 256M`"
        yield Figure(case, f"{median(runs):.2f} s", "", "", "", None)
        yield peak_figure("The same, peak RSS", runs)


CASES = ["phoenix_scan", "phoenix_scan_budget"]
