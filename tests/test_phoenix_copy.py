"""Copies into Phoenix's tables, judged by SELECT on both."""

import dataclasses
import json
import random

import pytest

from tests.cells import binary
from tests.phoenix import random_index, random_table
from tests.test_cluster import NAMES
from tests.test_phoenix_import import FIRST_SEED, SEEDS, Phoenix, new_schema


class Copier(Phoenix):
    def copy(self, source, target, *flags, **options):
        conf = ["--conf", self.cluster.conf]
        return self.hbulk("copy", source, "--to", target, *conf, *flags, **options)


@pytest.fixture
def phoenix(hbulk, cluster):
    return Copier(hbulk, cluster)


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + SEEDS))
def test_salt_key_order_and_encoding_can_change(phoenix, seed):
    rng, schema = random.Random(seed), new_schema()
    source = random_table(rng, f"{schema}.A", columns=25, salt_buckets=3)
    source.options["MULTI_TENANT"] = False
    options = random_table(rng, "", salt_buckets=rng.choice([0, 2])).options
    target = dataclasses.replace(
        source,
        name=f"{schema}.B",
        key=source.key[::-1],
        values=[dataclasses.replace(column, family=None) for column in source.values[::-1]],
        options={**options, "MULTI_TENANT": False},
    )
    # Phoenix cannot query an uncovered index that is salted unlike its table.
    target.indexes = [dataclasses.replace(random_index(rng, target, "I"), options="")]
    rows = source.random_rows(rng, 60)
    phoenix.sql(*source.create_statements(), *target.create_statements(), *map(source.upsert, rows))

    phoenix.copy(source.name.lower(), target.name, "--verify")
    columns = ", ".join(f'"{column.name}"' for column in source.columns)
    expected = sorted(phoenix.sql(f"SELECT {columns} FROM {source.name}"))
    assert len(expected) == len(rows)
    assert sorted(phoenix.sql(f"SELECT /*+ NO_INDEX */ {columns} FROM {target.name}")) == expected
    indexed = ", ".join(column.sql_name for column, _ in target.indexes[0].key)
    assert len(phoenix.check_index(target.name, "I", indexed)) == len(rows)


def test_types_convert_and_what_does_not_fit_is_named(phoenix, cluster, tmp_path):
    a, b = (f"{new_schema()}.{name}" for name in "AB")
    phoenix.sql(
        f"CREATE TABLE {a} (D CHAR(2) NOT NULL, N BIGINT NOT NULL, V BIGINT"
        " CONSTRAINT PK PRIMARY KEY (D, N)) SALT_BUCKETS=2",
        f"CREATE TABLE {b} (N INTEGER PRIMARY KEY, W TINYINT)",
        *(f"UPSERT INTO {a} VALUES ({row})" for row in ["'x',1,5", "'y',1,5", "'x',2,999"]),
    )
    assert '"D"' in phoenix.copy(a, b, exit_code=2).stderr
    assert '"N"' in phoenix.copy(a, b, "--select=V", "--rename=V=W", exit_code=2).stderr
    assert "DDL" in phoenix.copy(a, next(NAMES), "--create", exit_code=2).stderr
    flags = ["--select", "n,v", "--rename", "v=w"]
    assert 'column "W" (TINYINT): "999"' in phoenix.copy(a, b, *flags, exit_code=1).stderr
    clash = phoenix.copy(a, b, *flags, "--where", "V < 9", exit_code=1).stderr
    assert all(part in clash for part in ["x ", "y ", "get one primary key"])
    assert phoenix.sql(f"SELECT * FROM {b}") == []

    flags += ["--rejects", "bad.csv", "--on-duplicate", "last", "--report", "-"]
    report = json.loads(phoenix.copy(a, b, *flags).stdout)
    assert [report[f"records_{name}"] for name in ["written", "rejected", "merged"]] == [1, 1, 1]
    assert phoenix.sql(f"SELECT * FROM {b}") == ["1\t5"]
    stamps = [{cell.split("\t")[3] for cell in cluster.ask("cells", "table", t)} for t in (a, b)]
    assert stamps[1] <= stamps[0]

    phoenix.copy(a, "./raw", "--prefix", "x")
    assert phoenix.hbulk("count", "./raw").stdout == "2\n"


def test_a_plain_table_becomes_visible_to_sql(phoenix, cluster):
    source, target = next(NAMES), f"{new_schema()}.T"
    cluster.ask("create", source, "cf")
    millis = binary((86_400_000).to_bytes(8))
    cells = ["7 cf city 5 Lima", "7 cf total 6 12.50", f"7 cf at 5 {millis}", "12 cf city 9 Oslo"]
    cluster.ask("change", source, "write", *(f"Put {cell}" for cell in cells))
    phoenix.sql(
        f"CREATE TABLE {target} (ID INTEGER PRIMARY KEY, CITY VARCHAR, TOTAL DECIMAL(6,2),"
        " SEEN DATE) SALT_BUCKETS=2"
    )
    assert "--rename" in phoenix.copy(source, target, exit_code=2).stderr
    phoenix.copy(source, target, "--rename", "at=seen", "--type", "at=long")
    assert phoenix.sql(f"SELECT ID, CITY, TOTAL, DAYOFMONTH(SEEN) FROM {target} ORDER BY ID") == [
        "7\tLima\t12.5\t2",
        "12\tOslo\t\\N\t\\N",
    ]
