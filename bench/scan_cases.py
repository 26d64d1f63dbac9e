"""The scan benchmark's cases, on the import benchmark's table."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from bench.import_cases import DUCKDB, OUR_RUNS, REGIONS, ImportCases
from bench.measure import Figure, Run, median, peak_figure, repeat, require_same, run, speedup
from bench.workload import HBULK, TABLE

SPARK_JOB = Path(__file__).with_name("spark")
PEER_JVM = "-Xms3g -Xmx3g -Xmn256m -XX:+UseParallelGC"
TIGHT = ["--memory", "256M"]


def remove(path: Path) -> None:
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


class ScanCases:
    def __init__(self, imports: ImportCases) -> None:
        self.imports = imports
        self.cluster = imports.cluster
        self.folder = imports.folder

    def make_snapshot(self, name: str, files_a_region: int) -> str:
        """Snapshots the table, and returns a local root that holds a copy."""
        work = self.imports.events
        work.create_table(self.imports.splits)
        self.cluster.ask("change", TABLE, "set", "COMPACTION_ENABLED=false")
        for part in range(1, files_a_region + 1):
            lines = ["split", "--number", f"r/{part}/{files_a_region}", str(work.input)]
            flags = ["--to", TABLE, "--columns", work.columns, "--conf", str(self.cluster.conf)]
            with subprocess.Popen(lines, stdout=subprocess.PIPE) as text:
                subprocess.check_call([HBULK, "import", "-", "--quiet", *flags], stdin=text.stdout)
        self.cluster.ask("admin", "snapshot", TABLE, name)
        root = self.folder / name
        for path in [f".hbase-snapshot/{name}", f"data/default/{TABLE}"]:
            self.cluster.ask("hdfs", "get", f"/hbase/{path}", (root / path).as_uri())
        return root.as_uri()

    @cached_property
    def root(self) -> str:
        return self.make_snapshot("single", 1)

    @property
    def hdfs_root(self) -> str:
        """Where the same snapshot was taken."""
        return self.root and f"{self.cluster.hdfs}/hbase"

    def peer(self, *words: object) -> tuple[float, list[str]]:
        """A peer's best time, which is the last line it prints, and its other lines."""
        env = {**self.cluster.env, "TESTBED_JAVA_OPTS": PEER_JVM}
        times = []
        for _ in range(self.imports.peer_runs):
            remove(self.folder / "spark")
            output = subprocess.run(
                self.cluster.command(*words), env=env, capture_output=True, text=True, check=True
            )
            *lines, seconds = output.stdout.splitlines()
            times.append(float(seconds))
        return min(times), lines

    def source(self, name: str, root: str) -> list[object]:
        return [f"@{name}", "--root", root, "--conf", self.cluster.conf, "--quiet"]

    def read_all(self, case: str, name: str, root: str, target: float) -> Figure:
        theirs, digest = self.peer(
            "java", "ScanPeer", root, name, self.imports.splits[REGIONS // 2 - 1]
        )
        command = [HBULK, "count", *self.source(name, root), "--checksum"]
        runs = repeat(OUR_RUNS, lambda: None, lambda: run(command))
        require_same(case, runs[-1].output.splitlines(), digest)
        return speedup(case, median(runs), "TableSnapshotScanner", theirs, target)

    def read(self) -> Iterator[Figure]:
        yield self.read_all("Read and checksum every cell", "single", self.root, 10)
        yield self.read_all("The same on HDFS", "single", self.hdfs_root, 5)
        root = self.make_snapshot("five", 5)
        yield self.read_all("Five overlapping files a region", "five", root, 8)

    def time_scan(self, count: int, target: Path, *arguments: object) -> list[Run]:
        command = [HBULK, "scan", *arguments, "--to", target]
        return repeat(count, lambda: remove(target), lambda: run(command))

    def export(self) -> Iterator[Figure]:
        spark = self.folder / "spark"
        names = ",".join(self.imports.events.qualifiers)
        job = ["spark", SPARK_JOB, "SnapshotToParquet", self.root, "single", spark, names]
        theirs, _ = self.peer(*job)
        their_rows = run([*DUCKDB, "digest-rows", spark / "*.parquet"]).output
        times = {}
        for extension in ["parquet", "csv", "jsonl"]:
            target = self.folder / f"export.{extension}"
            times[extension] = median(
                self.time_scan(OUR_RUNS, target, *self.source("single", self.root))
            )
            require_same(extension, run([*DUCKDB, "digest-rows", target]).output, their_rows)
            remove(target)
        yield speedup("To Snappy Parquet", times["parquet"], "Spark", theirs, 5)
        yield speedup("To CSV", times["csv"], "Parquet", times["parquet"], 1)
        yield speedup("To JSONL", times["jsonl"], "Parquet", times["parquet"], 1)

    def narrow(self) -> Iterator[Figure]:
        def count(*flags: object) -> dict[str, int]:
            command = [HBULK, "count", *self.source("single", self.root), "--report", "-", *flags]
            report: dict[str, int] = json.loads(run(command).output)
            return report

        whole, part = count(), count("--range", "user4f00,user518f")
        rows, read = (part[field] / whole[field] for field in ["rows", "bytes_read"])
        case = f"A range of {rows:.2%} of the rows"
        yield Figure(case, f"{read:.2%} of the bytes", "", "", "2%", read < 0.02)

    def large(self) -> Iterator[Figure]:
        target = self.folder / "large.parquet"
        times = []
        for scale in [1, 10]:
            work = self.imports.workload("events", scale * self.imports.rows)
            work.create_table(self.imports.splits)
            work.clear()
            work.hbulk_to_files()
            runs = self.time_scan(3, target, work.output, *TIGHT)
            times.append(median(runs))
        work.input.unlink()
        remove(target)
        case = "Ten times the table to Parquet, `--memory 256M`"
        yield speedup(case, times[1], "ten small runs", 10 * times[0], 0.8)
        yield peak_figure("The same, peak RSS", runs)

        text, target = self.folder / "row.csv", self.folder / "row.cells"
        times = []
        for cells in [500_000, 5_000_000]:
            with text.open("w") as file:
                file.writelines(f"row,{i},{i:060}\n" for i in range(cells))
            columns = ["--columns", "HBASE_ROW_KEY,HBASE_TS_KEY,cf:a", "--overwrite"]
            run([HBULK, "import", text, "--to", work.output, *columns])
            runs = self.time_scan(3, target, work.output, "--format", "cells", *TIGHT)
            times.append(median(runs))
            with target.open() as lines:
                require_same("cells", sum(1 for _ in lines), cells)
        yield speedup("One row of 5 M cells", times[1], "ten of a tenth", 10 * times[0], 0.8)
        yield peak_figure("The same, peak RSS", runs)


CASES = ["read", "export", "narrow", "large"]
