"""Seeded random conditions on the rows of a tests.phoenix.Table."""

import base64

from tests.phoenix import FLOATS, INSTANTS


def random_literal(rng, column, rows):
    """Mostly a value that some row has."""
    known = [row[column.name] for row in rows if row.get(column.name) is not None]
    value = rng.choice(known) if known and rng.random() < 0.8 else column.random_scalar(rng)
    if column.type == "BINARY":
        return f"X'{base64.b64decode(value).hex().ljust(2 * column.size, '0')}'"
    if column.type in INSTANTS:
        return f"{column.type.removeprefix('UNSIGNED_')} '{value}'"
    return column.literal(value)


def random_test(rng, column, rows):
    def literal():
        return random_literal(rng, column, rows)

    name, maybe_not = column.sql_name, rng.choice(["", "", "NOT "])
    kind = rng.random()
    if column.array or kind < 0.1:
        return f"{name} IS {maybe_not}NULL"
    if kind < 0.25 and column.type not in FLOATS:
        return f"{name} {maybe_not}IN ({literal()}, {literal()}, {literal()})"
    if kind < 0.35:
        return f"{name} {maybe_not}BETWEEN {literal()} AND {literal()}"
    if kind < 0.55 and "CHAR" in column.type:
        start = "".join(rng.choices("abAB0_", k=rng.randint(1, 2)))
        like = f"{name} {maybe_not}LIKE '{start}%{rng.choice(['', '', 'a', 'z'])}'"
        # To Phoenix a NULL that is stored is NOT LIKE anything.
        return f"{like} AND {name} IS NOT NULL" if maybe_not else like
    return f"{name} {rng.choice(['=', '=', '<>', '<', '<=', '>', '>='])} {literal()}"


def random_condition(rng, table, rows, depth=2):
    if depth == 0 or rng.random() < 0.4:
        # Phoenix's filters may take a DEFAULT before they have come to the column's cell.
        columns = [column for column in table.columns if column.default is None]
        return random_test(rng, rng.choice(rng.choice([table.key, columns])), rows)
    if rng.random() < 0.3:
        row = rng.choice(rows)
        *equal, last = table.key[: rng.randint(1, len(table.key))]
        tests = [
            f"{column.sql_name} "
            + (f"= {random_literal(rng, column, [row])}" if row[column.name] else "IS NULL")
            for column in equal
        ]
        return " AND ".join([*tests, random_test(rng, last, [row])])
    parts = (f"({random_condition(rng, table, rows, depth - 1)})" for _ in range(2))
    return rng.choice([" AND ", " OR "]).join(parts)
