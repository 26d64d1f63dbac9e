"""Seeded random Phoenix tables and rows, as SQL for the real Phoenix and as CSV for hbulk.

table = random_table(rng, "S.T", indexes=2)
rows = table.random_rows(rng, 50)
cluster.ask("sql", *table.create_statements(), *map(table.upsert, rows))
path.write_text(table.csv(rows))
"""

import base64
import csv
import io
from dataclasses import dataclass, field
from decimal import Decimal

INTEGER_BITS = {
    "TINYINT": 8,
    "SMALLINT": 16,
    "INTEGER": 32,
    "BIGINT": 64,
    "UNSIGNED_TINYINT": 8,
    "UNSIGNED_SMALLINT": 16,
    "UNSIGNED_INT": 32,
    "UNSIGNED_LONG": 64,
}
FLOATS = ["FLOAT", "DOUBLE", "UNSIGNED_FLOAT", "UNSIGNED_DOUBLE"]
INSTANTS = [sign + name for sign in ("", "UNSIGNED_") for name in ("DATE", "TIME", "TIMESTAMP")]
VARIABLE = ["VARCHAR", "DECIMAL", "VARBINARY"]
TYPES = [*INTEGER_BITS, *FLOATS, *INSTANTS, "BOOLEAN", "CHAR", "BINARY", *VARIABLE * 4]


def digits(rng, count):
    return "".join(rng.choices(rng.choice(["0123456789", "09"]), k=count))


@dataclass
class Column:
    """A value is its text in a CSV file, a list of those for an array, or None."""

    name: str
    type: str
    size: int | None = None
    scale: int | None = None
    array: bool = False
    family: str | None = None
    nullable: bool = True
    descending: bool = False
    default: str | None = None

    @property
    def sql_name(self):
        return f'"{self.family}"."{self.name}"' if self.family else f'"{self.name}"'

    @property
    def indexable(self):
        """Phoenix allows arrays and binaries only at the end of a key. For a NULL in a fixed-width
        column that has a DEFAULT, it writes a malformed index row, which hbulk refuses to."""
        if self.default is not None and self.type not in VARIABLE:
            return False
        return not self.array and "BINARY" not in self.type

    def definition(self):
        size = ",".join(str(number) for number in (self.size, self.scale) if number is not None)
        return "".join(
            [
                f"{self.sql_name} {self.type}",
                f"({size})" if size else "",
                " ARRAY" if self.array else "",
                "" if self.nullable else " NOT NULL",
                "" if self.default is None else f" DEFAULT {self.literal(self.default)}",
            ]
        )

    def random_value(self, rng):
        if self.nullable and rng.random() < 0.2:
            return None
        if not self.array:
            return self.random_scalar(rng)
        elements = [self.random_scalar(rng) for _ in range(rng.randint(1, 4))]
        holes = self.type == "VARCHAR"
        return elements[:1] + [None if holes and rng.random() < 0.3 else e for e in elements[1:]]

    def random_scalar(self, rng):
        unsigned = self.type.startswith("UNSIGNED")
        sign = "" if unsigned else rng.choice(["", "-"])
        if bits := INTEGER_BITS.get(self.type):
            top = 2 ** (bits - 1) - 1
            return str(
                int(f"{sign}{rng.choice([0, top, rng.randint(0, top), rng.randint(0, 100)])}")
            )
        if self.type in FLOATS:
            return (
                f"{sign}{rng.randint(1, 10 ** rng.randint(1, 9))}.{digits(rng, rng.randint(1, 9))}"
            )
        if self.type == "DECIMAL":
            whole = rng.randint(0, self.size - self.scale if self.size else 18)
            return f"{sign}{digits(rng, whole) or 0}.{digits(rng, rng.randint(1, 20))}"
        if self.type in INSTANTS:
            year = rng.randint(1971 if unsigned else rng.choice([1, 1900]), 2100)
            precision = rng.choice([3, 9]) if self.type == "TIMESTAMP" else 3
            day = f"{year + (year == 1582):04}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
            time = ":".join(f"{rng.randrange(limit):02}" for limit in (24, 60, 60))
            return f"{day} {time}.{digits(rng, precision)}"
        if self.type == "BOOLEAN":
            return rng.choice(["true", "false"])
        length = rng.randint(1, self.size or 12)
        if "BINARY" in self.type:
            return base64.b64encode(bytes(rng.choices(b"\0\1a\x80\xff", k=length))).decode()
        letters = "abAB01 ,:'\"" + ("é漢" if self.type == "VARCHAR" else "")
        return "".join(rng.choices(letters, k=length - 1)) + rng.choice("abz")

    def literal(self, value):
        if value is None:
            return "NULL"
        if isinstance(value, list):
            # Phoenix does not turn an array of INTEGER into one of UNSIGNED_LONG.
            cast = "CAST({} AS UNSIGNED_LONG)" if self.type == "UNSIGNED_LONG" else "{}"
            return f"ARRAY[{', '.join(cast.format(self.literal(each)) for each in value)}]"
        if "BINARY" in self.type:
            return f"X'{base64.b64decode(value).hex()}'"
        if self.type in INSTANTS:
            return f"{self.type} '{value}'"
        return "'" + value.replace("'", "''") + "'" if "CHAR" in self.type else value

    def identity(self, value):
        """Equal for any two values that may be stored alike."""
        if value is None or isinstance(value, list):
            return value and tuple(map(self.identity, value))
        if self.type in FLOATS:
            return f"{float(value):.3e}"
        if self.type == "DECIMAL":
            return int(Decimal(value).scaleb(10 if self.scale is None else self.scale))
        return base64.b64decode(value).rstrip(b"\0") if self.type == "BINARY" else value


def text_of(value):
    """A CSV field. An array has Phoenix's form unless an element holds its delimiter."""
    if not isinstance(value, list):
        return value or ""
    if not any(":" in element for element in value if element):
        return ":".join(element or "" for element in value)
    quoted = ('"' + e.replace('"', '\\"') + '"' if e else "null" for e in value)
    return f"[{','.join(quoted)}]"


@dataclass
class Index:
    name: str
    kind: str  # "", "LOCAL" or "UNCOVERED".
    key: list[tuple[Column, bool]]  # With whether it is descending.
    covered: list[Column]
    options: str = ""

    def create(self, table):
        key = ", ".join(column.sql_name + " DESC" * descending for column, descending in self.key)
        covered = ", ".join(column.sql_name for column in self.covered)
        include = f" INCLUDE ({covered})" if covered else ""
        return f"CREATE {self.kind} INDEX {self.name} ON {table} ({key}){include} {self.options}"


@dataclass
class Table:
    """A row maps a column's name to its value, and may leave columns out."""

    name: str
    key: list[Column]
    values: list[Column]
    options: dict[str, object]
    indexes: list[Index] = field(default_factory=list)

    @property
    def columns(self):
        return self.key + self.values

    def create_statements(self):
        definitions = ", ".join(column.definition() for column in self.columns)
        key = ", ".join(column.sql_name + " DESC" * column.descending for column in self.key)
        options = ", ".join(f"{name}={value}" for name, value in self.options.items())
        return [
            f"CREATE TABLE {self.name} ({definitions} CONSTRAINT PK PRIMARY KEY ({key})) {options}",
            *(index.create(self.name) for index in self.indexes),
        ]

    def random_rows(self, rng, count, columns=None):
        """At most `count`, with different keys, each with the key and `columns` (default: all)."""
        rows = {}
        for _ in range(count):
            chosen = self.key + (self.values if columns is None else columns)
            row = {column.name: column.random_value(rng) for column in chosen}
            rows[tuple(column.identity(row[column.name]) for column in self.key)] = row
        return list(rows.values())

    def upsert(self, row):
        given = [column for column in self.columns if column.name in row]
        names = ", ".join(column.sql_name for column in given)
        values = ", ".join(column.literal(row[column.name]) for column in given)
        return f"UPSERT INTO {self.name} ({names}) VALUES ({values})"

    def csv(self, rows):
        """With a header. All rows must have the same columns."""
        text = io.StringIO()
        csv.writer(text).writerows([rows[0], *(map(text_of, row.values()) for row in rows)])
        return text.getvalue()


def random_column(rng, name, types=TYPES, arrays=True):
    column = Column(name, rng.choice(types))
    if column.type in ("CHAR", "BINARY") or (column.type == "VARCHAR" and rng.random() < 0.3):
        column.size = rng.randint(2, 6)
    if column.type == "DECIMAL" and rng.random() < 0.5:
        column.scale = rng.randint(0, 6)
        column.size = column.scale + rng.randint(1, 20)
    column.array = arrays and column.type != "VARBINARY" and rng.random() < 0.2
    return column


def random_key(rng, multi_tenant):
    key = [Column("TENANT", "VARCHAR", nullable=False)] if multi_tenant else []
    for i in range(rng.randint(1, 3)):
        column = random_column(rng, f"K{i}", [t for t in TYPES if t != "VARBINARY"], arrays=False)
        column.nullable = i > 0 and column.type in VARIABLE and rng.random() < 0.7
        # Phoenix reads a descending BOOLEAN as false, whatever it is.
        column.descending = column.type != "BOOLEAN" and rng.random() < 0.4
        key.append(column)
    return key


def random_index(rng, table, name):
    kind = rng.choice(["", "", "LOCAL", "UNCOVERED"])
    own_key = table.key[1:] if table.options.get("MULTI_TENANT") else table.key
    candidates = [column for column in own_key + table.values if column.indexable]
    key = rng.sample(candidates, min(len(candidates), rng.randint(1, 2)))
    others = [column for column in table.values if column not in key and kind != "UNCOVERED"]
    covered = [column for column in others if rng.random() < 0.4]
    index = Index(name, kind, [(column, rng.random() < 0.3) for column in key], covered)
    if kind != "LOCAL" and rng.random() < 0.3:
        index.options = f"SALT_BUCKETS={rng.choice([0, 2])}"
    return index


def random_table(rng, name, columns=8, indexes=0, salt_buckets=None):
    options = {
        "SALT_BUCKETS": rng.choice([0, 0, 1, 3]) if salt_buckets is None else salt_buckets,
        "COLUMN_ENCODED_BYTES": rng.randint(0, 4),
        "IMMUTABLE_ROWS": rng.random() < 0.35,
        "STORE_NULLS": rng.random() < 0.25,
        "MULTI_TENANT": rng.random() < 0.2,
    }
    if options["IMMUTABLE_ROWS"] and (options["COLUMN_ENCODED_BYTES"] == 0 or rng.random() < 0.25):
        options["IMMUTABLE_STORAGE_SCHEME"] = "ONE_CELL_PER_COLUMN"
    if rng.random() < 0.2:
        options["DEFAULT_COLUMN_FAMILY"] = "'d'"
    values = [random_column(rng, rng.choice(["V", "v", "v "]) + str(i)) for i in range(columns)]
    values[-1] = random_column(rng, "LAST", ["INTEGER", "VARCHAR"], arrays=False)
    for column in values:
        column.family = rng.choice([None, None, "A", "b"])
        if not column.array and rng.random() < 0.15:
            column.default = column.random_scalar(rng)
    table = Table(name, random_key(rng, options["MULTI_TENANT"]), values, options)
    short_name = name.split(".")[-1]
    table.indexes = [random_index(rng, table, f"{short_name}_I{i}") for i in range(indexes)]
    return table
