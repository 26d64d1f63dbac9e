"""The copy benchmark's cases, on the import benchmark's table."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.import_cases import OUR_RUNS
from bench.measure import Figure, Run, best, median, peak_figure, repeat, require_same, run, speedup
from bench.scan_cases import SPARK_JOB, TIGHT, ScanCases, remove
from bench.workload import FAMILY, HBULK, MAPREDUCE

HASHED = "substr(md5(key),1,4) || key"
SKEWED = f"if(crc32(key) % 10 > 0, 'tenant-00042/events/', '') || {HASHED}"
HEX_SPLITS = ",".join("123456789abcdef")
COPY = "bench_copy"


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.glob("*/*"))


class CopyCases:
    def __init__(self, scans: ScanCases) -> None:
        self.scans = scans
        self.imports = scans.imports
        self.cluster = scans.cluster
        self.output = scans.folder / "copy"

    def time_copy(self, count: int, *arguments: object) -> list[Run]:
        command = [HBULK, "copy", *arguments, "--to", self.output, "--report", "-"]
        return repeat(count, lambda: remove(self.output), lambda: run(command))

    def time_rekey(self, root: str) -> float:
        flags = ["--key", HASHED, "--splits", HEX_SPLITS]
        return median(self.time_copy(OUR_RUNS, *self.scans.source("single", root), *flags))

    def rekey(self) -> Iterator[Figure]:
        spark = (self.scans.folder / "spark").as_uri()
        for case, root in [
            ("Re-key, snapshot on HDFS to HFiles", self.scans.hdfs_root),
            ("The same from a local root", self.scans.root),
        ]:
            theirs, _ = self.scans.peer("spark", SPARK_JOB, "RekeySnapshot", root, "single", spark)
            ours = self.time_rekey(root)
            require_same(
                case,
                self.cluster.ask("digest", "hfiles", self.output.as_uri()),
                self.cluster.ask("digest", "hfiles", spark),
            )
            yield speedup(case, ours, "Spark", theirs, 8)

    def same_keys(self) -> Iterator[Figure]:
        def prepare() -> None:
            self.cluster.ask("create", COPY, FAMILY, "--", *self.imports.splits)

        def copy_table() -> Run:
            tool = "org.apache.hadoop.hbase.mapreduce.CopyTable"
            flags = ["--snapshot", "--bulkload", f"--new.name={COPY}"]
            return self.imports.events.java(tool, *MAPREDUCE, *flags, "single")

        source = self.scans.source("single", self.scans.hdfs_root)
        theirs = best(repeat(self.imports.peer_runs, prepare, copy_table))
        their_cells = self.cluster.ask("digest", "table", COPY)
        ours = median(
            repeat(OUR_RUNS, prepare, lambda: run([HBULK, "copy", *source, "--to", COPY]))
        )
        require_same("the copy", self.cluster.ask("digest", "table", COPY), their_cells)
        yield speedup("Same keys, snapshot to table on HDFS", ours, "CopyTable", theirs, 12)

        command = [HBULK, "diff", *source, COPY]
        compared = median(repeat(3, lambda: None, lambda: run(command)))
        yield speedup("`diff` of the two", compared, "the copy", ours, None)

    def budgets(self) -> Iterator[Figure]:
        in_memory = self.time_rekey(self.scans.root)
        work = self.imports.workload("events", 10 * self.imports.rows)
        work.create_table(self.imports.splits)
        work.clear()
        work.hbulk_to_files()
        work.input.unlink()
        source_size = size_of(work.output)
        tight = [work.output, "--quiet", "--regions", 16, *TIGHT, "--spill-dir", self.scans.folder]

        def checksum() -> str:
            return run([HBULK, "count", self.output, "--checksum", "--quiet"]).output

        for case, key in [
            ("90% of the new keys under one prefix", SKEWED),
            ("Re-key ten times the table, `--memory 256M`", HASHED),
        ]:
            runs = self.time_copy(3, *tight, "--key", key)
            report: dict[str, Any] = json.loads(runs[-1].output)
            require_same("cells", report["cells"], 6 * work.rows)
            share = report["peak_scratch"] / source_size
            yield speedup(case, median(runs), "ten runs in memory", 10 * in_memory, 0.5)
            yield peak_figure("The same, peak RSS", runs)
            yield Figure(
                "The same, scratch", f"{share:.2f} of the source", "", "", "1.2", share <= 1.2
            )

        cells, cap = checksum(), report["peak_scratch"] // 4
        capped = self.time_copy(1, *tight, "--key", HASHED, "--max-spill", cap)
        require_same("capped", checksum(), cells)
        report = json.loads(capped[0].output)
        case = f"The same with a quarter of that as `--max-spill`: {report['readings']} readings"
        yield speedup(case, median(capped), "no cap", median(runs), None)
        share = report["peak_scratch"] / cap
        yield Figure("The same, scratch", f"{share:.2f} of the cap", "", "", "1", share <= 1)
        yield peak_figure("The same, peak RSS", capped)
        remove(self.output)


CASES = ["rekey", "same_keys", "budgets"]
