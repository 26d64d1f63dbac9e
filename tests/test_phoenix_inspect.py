"""`hbulk inspect` on Phoenix's tables. The DDL is right if Phoenix makes the same table from it."""

import json
import random
import re

import pytest

from tests.conftest import ROOT
from tests.phoenix import random_table

OLD_ROOT = ROOT / "../shared/data/public/phoenix/snapshots47"

# The rest count changes, or say when and in which order things were made.
LAYOUT = (
    "TABLE_NAME, COLUMN_NAME, COLUMN_FAMILY, TABLE_TYPE, LINK_TYPE, SALT_BUCKETS, MULTI_TENANT,"
    " IMMUTABLE_ROWS, STORE_NULLS, DEFAULT_COLUMN_FAMILY, ENCODING_SCHEME, QUALIFIER_COUNTER,"
    " IMMUTABLE_STORAGE_SCHEME, VIEW_STATEMENT, INDEX_TYPE, INDEX_STATE, INDEX_WHERE, DATA_TYPE,"
    " COLUMN_SIZE, DECIMAL_DIGITS, ARRAY_SIZE, NULLABLE, ORDINAL_POSITION, KEY_SEQ, SORT_ORDER,"
    " COLUMN_QUALIFIER, IS_ROW_TIMESTAMP,"
    # An index has its key's columns here, in quotes or not.
    " REGEXP_REPLACE(COLUMN_DEF, '\"0\"[.]|\"', '')"
)

WITH_VIEWS = [
    """CREATE TABLE FIRST.T (AT DATE NOT NULL, "kind" CHAR(2) NOT NULL, "select" VARCHAR
    DEFAULT 'it''s', F.TAGS VARCHAR(5) ARRAY[3], N INTEGER DEFAULT -3 CONSTRAINT K PRIMARY KEY
    (AT DESC ROW_TIMESTAMP, "kind")) TTL=86400, F.COMPRESSION='GZ'""",
    """CREATE VIEW FIRST.V (W DECIMAL(9,2), K2 VARCHAR PRIMARY KEY) AS SELECT * FROM FIRST.T
    WHERE N = 7""",
    "CREATE VIEW FIRST.W AS SELECT * FROM FIRST.V WHERE W > 3",
]

ALTERED = [
    "CREATE IMMUTABLE TABLE FIRST.T (K VARCHAR PRIMARY KEY, A DATE, B VARCHAR, C DATE, F.D BIGINT)",
    "ALTER TABLE FIRST.T DROP COLUMN A, C",
    "CREATE INDEX I ON FIRST.T (UPPER(B) DESC) INCLUDE (D) WHERE D > 3",
    "CREATE VIEW FIRST.V AS SELECT * FROM FIRST.T WHERE K = 'k'",
    "CREATE LOCAL INDEX VI ON FIRST.V (D)",
]


def ddl(hbulk, cluster, *arguments):
    text = hbulk("inspect", *arguments, "--phoenix-ddl", "--conf", cluster.conf).stdout
    return text.split(";\n")[:-1]


def run(cluster, statements):
    return cluster.ask("sql", *(re.sub(r"--.*|\n", " ", text) for text in statements))


def catalog(cluster, schema):
    rows = run(cluster, [f"SELECT {LAYOUT} FROM SYSTEM.CATALOG WHERE TABLE_SCHEM = '{schema}'"])
    return [row.replace(schema, "") for row in rows]


@pytest.fixture
def schemas():
    """Two names that no other test uses, or has used."""
    suffix = random.SystemRandom().randrange(10**9)
    return f"FIRST{suffix}", f"SECOND{suffix}"


@pytest.mark.parametrize(
    "statements",
    [
        WITH_VIEWS,
        ALTERED,
        random_table(random.Random(3), "FIRST.T", columns=30, indexes=1).create_statements(),
    ],
    ids=["views", "altered", "random"],
)
def test_the_ddl_makes_the_same_table_again(hbulk, cluster, schemas, statements):
    first, second = schemas
    run(cluster, [text.replace("FIRST.", f"{first}.") for text in statements])
    printed = ddl(hbulk, cluster, f"{first.lower()}.t")
    run(cluster, [text.replace(first, second) for text in printed])
    assert catalog(cluster, second) == catalog(cluster, first)
    assert cluster.ask("describe", f"{second}.T") == cluster.ask("describe", f"{first}.T")


def test_a_snapshot_is_read_with_the_catalog_of_its_time(hbulk, cluster, schemas):
    table, saved = f"{schemas[0]}.T", schemas[1]
    columns = "T VARCHAR NOT NULL, K VARCHAR CONSTRAINT PK PRIMARY KEY (T, K)"
    run(cluster, [f"CREATE TABLE {table} ({columns}) MULTI_TENANT=true"])
    run(cluster, ["tenant=acme", f"CREATE VIEW {schemas[0]}.OWNED AS SELECT * FROM {table}"])
    run(cluster, [f"CREATE VIEW {schemas[0]}.V AS SELECT * FROM {table}"])
    before = ddl(hbulk, cluster, table)
    assert len(before) == 2
    assert ddl(hbulk, cluster, f"{schemas[0]}.v") == before[1:]
    cluster.ask("admin", "snapshot", table, saved)
    cluster.ask("admin", "snapshot", "SYSTEM.CATALOG", f"{saved}-catalog")
    run(cluster, [f"ALTER TABLE {table} ADD ADDED DATE"])

    assert ddl(hbulk, cluster, f"@{saved}", "--catalog", f"@{saved}-catalog") == before
    assert '"ADDED" DATE' in ddl(hbulk, cluster, f"@{saved}")[0]
    assert '"ADDED" DATE' in hbulk("inspect", table, "--conf", cluster.conf).stdout
    for wrong, error in [(saved, "takes a snapshot"), (f"@{saved}", "not of SYSTEM.CATALOG")]:
        result = hbulk("inspect", table, "--catalog", wrong, "--conf", cluster.conf, exit_code=2)
        assert error in result.stderr


def test_the_view_of_a_plain_table_shows_its_cells_to_sql(hbulk, cluster, schemas):
    table = schemas[0].lower()
    (hbulk.folder / "in.csv").write_text('key,a:PK,b:from,b:raw,"b:q"""\nr1,x,é,\0,y\n')
    hbulk("import", "in.csv", "--to", table, "--key", "key", "--create", "--conf", cluster.conf)
    [view] = ddl(hbulk, cluster, table)
    assert view.startswith('-- SQL cannot name the column b:q"\n')
    assert run(cluster, [view, f'SELECT * FROM "{table}"']) == ["r1\tx\té\t\\x00"]
    assert '"b"."raw" VARBINARY' in ddl(hbulk, cluster, table)[0]


@pytest.mark.skipif(not OLD_ROOT.exists(), reason="needs the published snapshots")
def test_reads_the_catalog_of_phoenix_4_7_with_no_cluster(hbulk):
    name = "SYSTEM.CATALOG_SNAPSHOT"
    source = [f"@{name}", "--root", OLD_ROOT / name]
    hbulk("inspect", *source, "--catalog", f"@{name}", "--report", "report.json")
    [statement] = json.loads((hbulk.folder / "report.json").read_text())["ddl"]
    assert '"TABLE_NAME" VARCHAR NOT NULL,' in statement
    assert '("TENANT_ID", "TABLE_SCHEM", "TABLE_NAME", "COLUMN_NAME", "COLUMN_FAMILY")' in statement
    assert "COLUMN_ENCODED_BYTES=0" in statement
    assert "Pass --catalog" in hbulk("inspect", *source, "--phoenix-ddl", exit_code=2).stderr
