"""DuckDB's part of the benchmark, in a process of its own.

sort CSV PARQUET NAMES   prints the seconds that the query takes, without start-up
digest-parquet PARQUET   prints a count and an order-free checksum of the cells
digest-cells             the same for `hbulk scan` on stdin
digest-rows FILES        the same for the rows of Parquet, CSV or JSONL files
"""

import sys
import time

import duckdb

DIGEST = "SELECT count(*), sum(hash(row_key, qualifier, value)) FROM"


def sort(source: str, target: str, names: str) -> float:
    # Like hbulk and ImportTsv it keeps fields as text, and it is spared guessing the dialect.
    columns = dict.fromkeys(names.split(","), "VARCHAR")
    rows = "FROM read_csv($source, columns=$columns, header=false, auto_detect=false)"
    query = f"COPY ({rows} ORDER BY row_key) TO $target (FORMAT parquet, COMPRESSION snappy)"
    connection = duckdb.connect()
    start = time.perf_counter()
    connection.execute(query, {"source": source, "columns": columns, "target": target})
    return time.perf_counter() - start


def main() -> None:
    match sys.argv[1:]:
        case ["sort", source, target, names]:
            print(sort(source, target, names))
        case ["digest-parquet", path]:
            cells = "read_parquet(?) UNPIVOT (value FOR qualifier IN (COLUMNS(* EXCLUDE row_key)))"
            print(duckdb.execute(f"{DIGEST} {cells}", [path]).fetchall())
        case ["digest-cells"]:
            fields = ["row_key", "family", "qualifier", "timestamp", "type", "value"]
            cells = "read_csv('/dev/stdin', columns=?, delim='\t', auto_detect=false)"
            columns = dict.fromkeys(fields, "VARCHAR")
            print(duckdb.execute(f"{DIGEST} {cells}", [columns]).fetchall())
        case ["digest-rows", path]:
            reader = {"parquet": "parquet(?)", "csv": "csv(?, all_varchar=true)"}.get(
                path.rsplit(".", 1)[1], "json(?, dateformat='none', timestampformat='none')"
            )
            query = f"SELECT count(*), sum(hash(*COLUMNS(*))) FROM read_{reader}"
            print(duckdb.execute(query, [path]).fetchall())
        case _:
            raise SystemExit(__doc__)


if __name__ == "__main__":
    main()
