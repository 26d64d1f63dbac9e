"""What tests expect of hbulk, worked out without it."""

import csv
import io
import json
import random

TIME = 1_700_000_000_000


def binary(value):
    """HBase's Bytes.toStringBinary."""
    data = value.encode() if isinstance(value, str) else value
    return "".join(chr(b) if 32 <= b < 127 and b != 92 else f"\\x{b:02X}" for b in data)


def line(row, column, value, timestamp=TIME, kind="Put"):
    family, qualifier = column.split(":", 1)
    return "\t".join([binary(row), family, binary(qualifier), str(timestamp), kind, binary(value)])


def lines_of(table):
    """The scan of {row: {"family:qualifier": value}}."""
    return [
        line(row, column, value)
        for row, cells in sorted(table.items())
        for column, value in sorted(cells.items(), key=lambda cell: cell[0].split(":", 1))
    ]


def csv_of(table):
    """RFC 4180 text with a header, whose first column is `key`. Keys and values are bytes."""
    columns = list(next(iter(table.values())))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["key", *columns])
    for row, cells in table.items():
        writer.writerow(field.decode("latin-1") for field in [row, *map(cells.get, columns)])
    return text.getvalue().encode("latin-1")


def random_table(seed, rows, columns, key_prefix=b""):
    """Keys of any bytes and of every length modulo four, since blooms treat a key's tail apart."""
    draw = random.Random(seed)
    values = [b"", b"same", b"same", b'say "hi", twice\r\n', b"x" * 300]
    table = {}
    while len(table) < rows:
        row = key_prefix + draw.randbytes(draw.choice([1, 2, 3, 4, 5, 6, 7, 20, 21, 260]))
        table[row] = {
            column: draw.choice([*values, draw.randbytes(draw.randrange(40))]) for column in columns
        }
    return table


def manifest_of(folder):
    return json.loads((folder / "_manifest.json").read_text())["files"]
