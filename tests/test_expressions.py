"""Expressions give what Spark SQL gives: the same types, values and failed rows."""

import csv
import itertools
import os
import random
import struct
import subprocess

import pyarrow as pa
import pytest

from testbed import SCRIPT
from tests.expressions import COLUMNS, random_expression, random_row

SEED = int(os.environ.get("HBULK_SEED", "1"))
ROWS = [random_row(random.Random(f"{SEED} {row}")) for row in range(40)]
RANDOM = [random_expression(random.Random(f"{SEED} {index}")) for index in range(2500)]
CHOSEN = [
    "substr(md5(s),1,4) || s",
    "1 + 2 * 3 || 4 - 5",
    "NOT i = k AND f OR s IS NULL",
    "i = k IS NULL",
    "-2147483648 div -1",
    "pmod(-2147483647, -2147483648)",
    "CAST(9223372036854775807D AS BIGINT)",
    "substr(s, -2147483648)",
    "coalesce(NULL, n, 1)",
    "if(NOT f, i, 0.5D)",
    "s = unhex(b)",
    "CAST(unhex(b) AS STRING)",
    *[f"CAST({number}D AS STRING)" for number in ["9999999", "1e7", "0.001", "1.25e-4", "100"]],
]
REFUSED = [
    *["s + t", "TRUE + 1", "1 = TRUE", "md5(1)", "1 div 2D", "NOT 1", "if(1, s, t)", "substr(s)"],
    *[
        "CAST(1 AS BINARY)",
        "s IN ()",
        "s IS NULL IS NULL",
        "X'0g'",
        "s LIKE t ESCAPE 'ab'",
        "1 +",
        "NOT s IS NULL IS NULL",
    ],
]
ARROW_TYPES = {
    "BOOLEAN": pa.bool_(),
    "INT": pa.int32(),
    "BIGINT": pa.int64(),
    "DOUBLE": pa.float64(),
    "STRING": pa.string(),
    "BINARY": pa.binary(),
}
IMPORT = ["import", "in.csv", "--to", "./out", "--overwrite", "--family", "cf", "--null", "NULL"]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    """{expression: [type, result for each row...]}, as Evaluate.java describes."""
    folder = tmp_path_factory.mktemp("spark")
    texts = [*RANDOM, *CHOSEN, *REFUSED]
    rows = [["NULL" if field is None else field.encode().hex() for field in row] for row in ROWS]
    (folder / "inputs").write_text("".join(",".join(row) + "\n" for row in [COLUMNS, *rows]))
    (folder / "texts").write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
    job = [SCRIPT, "spark", SCRIPT.with_name("spark_sql"), "Evaluate", "inputs", "texts", "results"]
    done = subprocess.run(job, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-4000:]
    results = [line.split(",") for line in (folder / "results").read_text().splitlines()]
    return dict(zip(texts, results, strict=True))


def write_input(hbulk, expressions):
    """Each row once for each expression."""
    with (hbulk.folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["which", "row", *COLUMNS])
        for which, (number, row) in itertools.product(range(expressions), enumerate(ROWS)):
            writer.writerow([which, number, *("NULL" if field is None else field for field in row)])


def evaluate(hbulk, texts):
    """{(expression's index, row): result}. Each result is made a key, so a failure is a reject."""
    choices = " ".join(f"WHEN {i} THEN CAST({text} AS STRING)" for i, text in enumerate(texts))
    key = f"concat(which, ',', row, ',', coalesce(lower(hex(CASE which {choices} END)), 'NULL'))"
    write_input(hbulk, len(texts))
    hbulk(*IMPORT, "--key", key, "--rejects", "bad.csv", "--max-rejects", "100%")
    cells = hbulk("scan", "./out", "--select", "cf:row").stdout.splitlines()
    results = [cell.split("\t")[0].split(",") for cell in cells]
    with (hbulk.folder / "bad.csv").open(encoding="utf-8", newline="") as rejects:
        results += [[*bad["record"].split(",")[:2], "failed"] for bad in csv.DictReader(rejects)]
    return {(int(which), int(row)): result for which, row, result in results}


def comparable(kind, result):
    if result in ("NULL", "failed"):
        return result
    value = bytes.fromhex(result)
    return struct.pack("d", float(value)) if kind == "DOUBLE" else value


def test_values_and_failures_are_sparks(hbulk, spark):
    differences = []
    for texts in itertools.batched([*RANDOM, *CHOSEN], 40):
        ours = evaluate(hbulk, texts)
        for (which, text), row in itertools.product(enumerate(texts), range(len(ROWS))):
            kind, *theirs = spark[text]
            assert kind != "refused", text
            pair = [comparable(kind, result) for result in (ours[which, row], theirs[row])]
            if pair[0] != pair[1]:
                differences.append((text, dict(zip(COLUMNS, ROWS[row], strict=True)), *pair))
    shortest = sorted(differences, key=lambda difference: len(difference[0]))[:10]
    assert not shortest, "\n".join(map(str, shortest))


def test_types_are_sparks(hbulk, spark):
    write_input(hbulk, 1)
    hbulk(*IMPORT, "--key", "row")
    types = [f"--type={name}=string" for name in COLUMNS]
    for texts in itertools.batched([*RANDOM, *CHOSEN], 500):
        items = [f"if(FALSE, {text}, NULL) AS c{index}" for index, text in enumerate(texts)]
        items += [f"cf:{name}" for name in COLUMNS]
        flags = ["--select", ",".join(items), *types, "--to", "out.arrow", "--overwrite"]
        hbulk("scan", "./out", *flags)
        ours = pa.ipc.open_file(hbulk.folder / "out.arrow").schema.types[1 : 1 + len(texts)]
        for text, kind in zip(texts, ours, strict=True):
            assert kind == ARROW_TYPES[spark[text][0]], text


@pytest.mark.parametrize("text", REFUSED)
def test_what_spark_refuses_is_refused(hbulk, spark, text):
    assert spark[text] == ["refused"]
    write_input(hbulk, 1)
    assert "^" in hbulk(*IMPORT, "--key", f"row || ({text})", exit_code=1).stderr
