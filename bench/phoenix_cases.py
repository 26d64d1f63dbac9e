"""The benchmark's cases for loading Phoenix tables."""

import subprocess
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from bench.import_cases import OUR_RUNS, ImportCases
from bench.measure import Figure, Run, best, median, peak_figure, repeat, require_same, run, speedup
from bench.workload import BUILD, HBULK, MAPREDUCE

COLUMNS = "DAY_ID,ID,CUSTOMER,ITEM,TOTAL,PLACED,PAID"
DEFINITION = """(DAY_ID CHAR(8) NOT NULL, ID BIGINT NOT NULL, CUSTOMER INTEGER, ITEM VARCHAR,
TOTAL DECIMAL(10,2), PLACED TIMESTAMP, PAID BOOLEAN CONSTRAINT PK PRIMARY KEY (DAY_ID, ID))
SALT_BUCKETS=3, COMPRESSION='SNAPPY'""".replace("\n", " ")
LOADED = "BENCH.LOADED"
INDEX = "BY_CUSTOMER"


class PhoenixCases:
    def __init__(self, imports: ImportCases) -> None:
        self.imports = imports
        self.cluster = imports.cluster
        self.rows = imports.rows // 2

    def generate(self, rows: int) -> Path:
        path = self.imports.folder / f"orders-{rows}.csv"
        with path.open("wb") as text:
            subprocess.run([BUILD / "generate", "orders", str(rows)], stdout=text, check=True)
        return path

    @cached_property
    def input(self) -> Path:
        return self.generate(self.rows)

    @cached_property
    def table(self) -> str:
        """A table that holds the input, and has no index."""
        name = "BENCH.ORDERS"
        self.create(name, indexed=False)
        self.hbulk(self.input, name)
        return name

    def create(self, table: str, indexed: bool) -> None:
        self.cluster.ask(
            "sql", f"DROP TABLE IF EXISTS {table}", f"CREATE TABLE {table} {DEFINITION}"
        )
        if indexed:
            self.cluster.ask("sql", f"CREATE INDEX {INDEX} ON {table} (CUSTOMER) INCLUDE (TOTAL)")

    def hbulk(self, text: Path, table: str, *flags: object) -> Run:
        target = ["--to", table, "--columns", COLUMNS, "--conf", self.cluster.conf]
        return run([HBULK, "import", text, *target, *flags])

    def csv_bulk_load(self) -> Run:
        """Like ImportTsv, it reads and shuffles on the local disk, and stages on HDFS."""
        schema, table = LOADED.split(".")
        return self.imports.workload("events", 1).java(
            "org.apache.phoenix.mapreduce.CsvBulkLoadTool",
            *MAPREDUCE,
            *("--schema", schema, "--table", table, "--input", self.input.as_uri()),
            *("--output", f"{self.cluster.hdfs}/bench-phoenix"),
        )

    def contents(self, indexed: bool) -> list[list[str]]:
        """Without the table's empty cells, where CsvBulkLoadTool writes 01 and UPSERT x."""
        values = [f"select=0:\\x80\\x{number:02X}" for number in range(11, 16)]
        tables = [[LOADED, "1", *values], *[[f"BENCH.{INDEX}"]] * indexed]
        return [self.cluster.ask("digest", "table", *table) for table in tables]

    def time_both(self, case: str, indexed: bool) -> Figure:
        def prepare() -> None:
            self.cluster.ask("hdfs", "remove", f"{self.cluster.hdfs}/bench-phoenix")
            self.create(LOADED, indexed)

        theirs = best(repeat(self.imports.peer_runs, prepare, self.csv_bulk_load))
        their_cells = self.contents(indexed)
        ours = median(repeat(OUR_RUNS, prepare, lambda: self.hbulk(self.input, LOADED)))
        require_same(case, their_cells[0][0].split()[0], f"cells={5 * self.rows}")
        require_same(case, self.contents(indexed), their_cells)
        return speedup(case, ours, "CsvBulkLoadTool", theirs, 12)

    def phoenix_import(self) -> Iterator[Figure]:
        yield self.time_both("File to Phoenix table on HDFS", indexed=False)
        yield self.time_both("The same with a covered index", indexed=True)

    def phoenix_spill(self) -> Iterator[Figure]:
        text = self.generate(10 * self.rows)
        flags = ["--memory", "256M", "--spill-dir", self.imports.folder]
        runs = repeat(
            1, lambda: self.create(LOADED, True), lambda: self.hbulk(text, LOADED, *flags)
        )
        text.unlink()
        for hint in ("NO_INDEX", f"INDEX({LOADED} {INDEX})"):
            count = self.cluster.ask("sql", f"SELECT /*+ {hint} */ COUNT(*) FROM {LOADED}")
            require_same(hint, count[-1], str(10 * self.rows))
        self.cluster.ask("sql", f"DROP TABLE {LOADED}")
        case = "Ten times the rows with that index, `--memory 256M`"
        yield Figure(case, f"{median(runs):.2f} s", "", "", "", None)
        yield peak_figure("The same, peak RSS", runs)


CASES = ["phoenix_import", "phoenix_spill"]
