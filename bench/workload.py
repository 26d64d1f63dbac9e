"""One input file and its table, and how each tool imports it."""

import json
import shutil
import subprocess
from pathlib import Path

from bench.measure import Run, run
from testbed import Cluster

BUILD = Path(__file__).parent.parent / "build"
HBULK = BUILD / "hbulk"
NAMES = ["id", "city", "action", "price", "time", "url"]
CELLS = {"one-cell": 1, "wide": 40}
TABLE = "bench"
FAMILY = "cf:COMPRESSION=SNAPPY,DATA_BLOCK_ENCODING=FAST_DIFF"

# The fastest set-up found for ImportTsv; docs/benchmarks.md says what else was tried.
IMPORTTSV_JVM = "-Xms3g -Xmx3g -Xmn256m -XX:+UseParallelGC"
MAPREDUCE = [
    "-Dmapreduce.framework.name=local",
    "-Dmapreduce.local.map.tasks.maximum=2",
    "-Dmapreduce.local.reduce.tasks.maximum=2",
    "-Dmapreduce.task.io.sort.mb=128",
    "-Dmapreduce.task.io.sort.factor=100",
    "-Dmapreduce.reduce.input.buffer.percent=0.8",
    "-Dio.file.buffer.size=262144",
    "-Dmapreduce.client.completion.pollinterval=50",
    "-Dmapreduce.client.progressmonitor.pollinterval=50",
]
IMPORTTSV = [
    "org.apache.hadoop.hbase.mapreduce.ImportTsv",
    "-Dimporttsv.separator=,",
    "-Dimporttsv.mapper.class=org.apache.hadoop.hbase.mapreduce.TsvImporterTextMapper",
    "-Dfs.defaultFS=file:///",
    *MAPREDUCE,
]


class Workload:
    def __init__(self, cluster: Cluster, folder: Path, shape: str, rows: int) -> None:
        self.cluster = cluster
        self.rows = rows
        self.input = folder / f"{shape}-{rows}.csv"
        self.output = folder / "hfiles"
        count = CELLS.get(shape, len(NAMES))
        self.qualifiers = [f"{NAMES[i % 6]}{i // 6 or ''}" for i in range(count)]
        self.columns = ",".join(["HBASE_ROW_KEY", *(f"cf:{name}" for name in self.qualifiers)])
        with self.input.open("wb") as text:
            subprocess.run([BUILD / "generate", shape, str(rows)], stdout=text, check=True)

    def clear(self) -> None:
        shutil.rmtree(self.output, ignore_errors=True)

    def hbulk(self, *flags: object) -> Run:
        conf = self.cluster.conf
        return run([HBULK, "import", self.input, "--columns", self.columns, "--conf", conf, *flags])

    def hbulk_to_files(self, *flags: object) -> Run:
        return self.hbulk("--to", self.output, "--like", TABLE, *flags)

    def even_splits(self, regions: int, *flags: object) -> list[str]:
        """Regions of like size, which is ImportTsv's best case."""
        self.clear()
        self.hbulk("--to", self.output, "--regions", regions, "--compression", "lz4", *flags)
        files = json.loads((self.output / "_manifest.json").read_text())["files"]
        return [file["first_row"] for file in files[1:]]

    def create_table(self, splits: list[str]) -> None:
        self.cluster.ask("create", TABLE, FAMILY, "--", *splits)

    def java(self, *words: object) -> Run:
        env = {**self.cluster.env, "TESTBED_JAVA_OPTS": IMPORTTSV_JVM}
        return run(self.cluster.command("java", *words), env)

    def importtsv(self, output_url: str) -> Run:
        return self.java(
            *IMPORTTSV,
            f"-Dhbase.fs.tmp.dir={self.output.parent / 'partitions'}",
            f"-Dimporttsv.columns={self.columns}",
            f"-Dimporttsv.bulk.output={output_url}",
            TABLE,
            self.input.as_uri(),
        )

    def digest_of_files(self) -> list[str]:
        """As HBase's own reader sees them."""
        return self.cluster.ask("digest", "hfiles", self.output.as_uri())
