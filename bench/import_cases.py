"""The import benchmark's cases. Each checks the outputs, and yields its figures."""

import dataclasses
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from bench.measure import Figure, Run, best, median, peak_figure, repeat, require_same, run, speedup
from bench.workload import HBULK, TABLE, Workload
from testbed import Cluster

OUR_RUNS = 7
REGIONS = 16
IDLE_SECONDS = 30
DUCKDB = [sys.executable, "-m", "bench.duckdb_peer"]


class ImportCases:
    def __init__(self, cluster: Cluster, folder: Path, rows: int, peer_runs: int) -> None:
        self.cluster = cluster
        self.folder = folder
        self.rows = rows
        self.peer_runs = peer_runs

    def workload(self, shape: str, rows: int | None = None) -> Workload:
        return Workload(self.cluster, self.folder, shape, rows or self.rows)

    @cached_property
    def events(self) -> Workload:
        return self.workload("events")

    @cached_property
    def splits(self) -> list[str]:
        return self.events.even_splits(REGIONS)

    def time_hbulk(self, work: Workload) -> float:
        return median(repeat(OUR_RUNS, work.clear, work.hbulk_to_files))

    def time_importtsv(self, work: Workload) -> float:
        return best(
            repeat(self.peer_runs, work.clear, lambda: work.importtsv(work.output.as_uri()))
        )

    def time_both(self, work: Workload, splits: list[str]) -> tuple[float, float]:
        work.create_table(splits)
        theirs = self.time_importtsv(work)
        their_cells = work.digest_of_files()
        ours = self.time_hbulk(work)
        require_same(work.input.name, work.digest_of_files(), their_cells)
        return ours, theirs

    def main(self) -> Iterator[Figure]:
        ours, theirs = self.time_both(self.events, self.splits)
        yield speedup("Six cells a row, 16 regions", ours, "ImportTsv", theirs, 15)
        # Some virtual machines take back idle memory, and make a program pay to touch it again.
        self.events.clear()
        time.sleep(IDLE_SECONDS)
        cold = self.events.hbulk_to_files().seconds
        yield speedup(
            f"The same, once, after {IDLE_SECONDS} s idle", cold, "ImportTsv", theirs, None
        )

    def duckdb(self) -> Iterator[Figure]:
        work = self.events
        work.create_table(self.splits)
        parquet = self.folder / "sorted.parquet"
        command = [*DUCKDB, "sort", work.input, parquet, ",".join(["row_key", *work.qualifiers])]
        runs = repeat(OUR_RUNS, lambda: parquet.unlink(missing_ok=True), lambda: run(command))
        theirs = best([dataclasses.replace(each, seconds=float(each.output)) for each in runs])
        ours = self.time_hbulk(work)
        with subprocess.Popen(
            [HBULK, "scan", work.output, "--quiet"], stdout=subprocess.PIPE
        ) as scan:
            cells = subprocess.check_output([*DUCKDB, "digest-cells"], stdin=scan.stdout, text=True)
        require_same("DuckDB", cells, run([*DUCKDB, "digest-parquet", parquet]).output)
        yield speedup("The same, against CSV to sorted Parquet", ours, "DuckDB", theirs, 1.5)

    def shapes(self) -> Iterator[Figure]:
        for case, shape, rows in [
            ("One cell a row", "one-cell", 3 * self.rows),
            ("40 cells a row", "wide", self.rows // 5),
            ("Long keys, 90% under one prefix", "long-keys", self.rows * 3 // 5),
        ]:
            work = self.workload(shape, rows)
            ours, theirs = self.time_both(work, work.even_splits(REGIONS))
            work.input.unlink()
            yield speedup(case, ours, "ImportTsv", theirs, 10)
        ours, theirs = self.time_both(self.events, [])
        yield speedup("One region", ours, "ImportTsv", theirs, 10)

    def quoted(self) -> Iterator[Figure]:
        # ImportTsv stores the quotes, so its table is split on keys that start with one.
        work = self.workload("quoted")
        work.create_table([f'"{row}' for row in self.splits])
        theirs = self.time_importtsv(work)
        with_quotes = work.digest_of_files()
        work.clear()
        work.hbulk_to_files("--quote", "")
        require_same("with quotes", work.digest_of_files(), with_quotes)

        work.create_table(self.splits)
        ours = self.time_hbulk(work)
        without_quotes = work.digest_of_files()
        self.events.hbulk_to_files("--overwrite")
        require_same("without quotes", without_quotes, self.events.digest_of_files())
        yield speedup("All fields quoted", ours, "ImportTsv", theirs, 10)

    def sorted(self) -> Iterator[Figure]:
        self.events.create_table(self.splits)
        work = self.workload("sorted")
        ours = self.time_hbulk(work)
        run([HBULK, "inspect", work.output, "--check"])
        yield speedup("Sorted input", ours, "unsorted", self.time_hbulk(self.events), 1)

    def hdfs(self) -> Iterator[Figure]:
        work, splits = self.events, self.splits
        staged = f"{self.cluster.hdfs}/bench"

        def prepare() -> None:
            self.cluster.ask("hdfs", "remove", staged)
            work.create_table(splits)

        def import_and_load() -> Run:
            build = work.importtsv(staged)
            load = work.java("org.apache.hadoop.hbase.tool.BulkLoadHFilesTool", staged, TABLE)
            return dataclasses.replace(load, seconds=build.seconds + load.seconds)

        theirs = best(repeat(self.peer_runs, prepare, import_and_load))
        their_cells = self.cluster.ask("digest", "table", TABLE)
        ours = median(repeat(OUR_RUNS, prepare, lambda: work.hbulk("--to", TABLE)))
        require_same("the table", self.cluster.ask("digest", "table", TABLE), their_cells)
        yield speedup("File to table on HDFS", ours, "ImportTsv + completebulkload", theirs, 8)

    def spill(self) -> Iterator[Figure]:
        self.events.create_table(self.splits)
        in_memory = self.time_hbulk(self.events)
        work = self.workload("events", 10 * self.rows)
        flags = ["--memory", "256M", "--spill-dir", self.folder]
        runs = repeat(3, work.clear, lambda: work.hbulk_to_files(*flags))
        work.input.unlink()
        checked = json.loads(
            run([HBULK, "inspect", work.output, "--check", "--report", "-"]).output
        )
        require_same("cells", sum(file["cells"] for file in checked["files"]), 6 * work.rows)

        case = "Ten times the rows, `--memory 256M`"
        yield speedup(case, median(runs), "ten runs in memory", 10 * in_memory, 0.5)
        yield peak_figure("The same, peak RSS", runs)

    def tiny(self) -> Iterator[Figure]:
        work = self.workload("events", 4)
        runs = repeat(OUR_RUNS, lambda: work.create_table([]), lambda: work.hbulk("--to", TABLE))
        require_same("cells", len(self.cluster.ask("cells", "table", TABLE)), 24)
        seconds = median(runs)
        yield Figure(
            "Four lines to a live table", f"{seconds:.2f} s", "", "", "0.5 s", seconds < 0.5
        )


CASES = ["main", "duckdb", "shapes", "quoted", "sorted", "hdfs", "spill", "tiny"]
