"""Random expressions and rows of input for them."""

import random
import re

TEXTS = [
    *["", " ", "a", "ab", "abc", "a,b,,c", "aaa", " a b ", "A_%\\", "x" * 55, "y" * 56, "z" * 300],
    *["é", "Straße", "İstanbul", "ΟΔΟΣ", "ǆ ŉ ﬁ", "日本,語", "a😀b", "line\nbreak", "0aF", "7"],
]
COLUMNS = {
    "s": TEXTS,
    "t": [
        "",
        ",",
        "a",
        "aa",
        "ab",
        "é",
        "0",
        "😀-",
        "%",
        "a%",
        "%a_",
        "_%_",
        "%\\_%",
        "\\a",
        "%é%c",
    ],
    "i": ["0", "1", "-1", "2", "3", "-3", "7", "256", "32768", "2147483647", "-2147483648"],
    "k": ["0", "1", "-1", "2", "-2", "3", "5", "-7", "12"],
    "l": ["0", "-1", "10", "2147483648", "-4294967296", "9223372036854775807", str(-(2**63))],
    "d": ["0", "-0.0", "1.5", "-2.25", "1e7", "0.0009", "1e308", "NaN", "-Infinity", "4.9e-324"],
    "n": [
        *["12", "-5", "+3", " 4\t", "007", "1", "0", "2147483648", "1.0", "1e2", "5d", ".5", "5."],
        *["", "-", "+-1", "0x1p3", "0x10", "inf", "nan", "1e999", "1e-999", "TRUE", " no ", "1 2"],
    ],
    "b": ["", "00", "ff", "8000", "7fffffff", "c3a9", "ffffffffffffff85", "0102030405060708090a"],
    "f": ["true", "false"],
}

# In a form, <kind> stands for an expression of that kind. The first list holds the leaves.
FORMS = {
    "small": (["CAST(k AS INT)", "k", "0", "1", "2", "-1", "4", "9L", "2.7D"], []),
    "int": (
        ["CAST(i AS INT)", "CAST(k AS INT)", "0", "3", "-1", "2147483647", "-2147483648"],
        [
            *["(<int> <sum> <int>)", "<int> <sum> <int> <sum> <int>", "- <int>", "abs(<int>)"],
            *["pmod(<int>, <int>)", "length(<string>)", "length(<binary>)", "length(<bigint>)"],
            *["CAST(<number> AS INT)", "CAST(n AS INT)", "CAST((<boolean>) AS integer)"],
            *["java_hash(<string>)", "java_hash(<binary>)", "from_int16(<binary>)"],
            *["from_int32(<binary>)", "from_int32(int32(<integer>))"],
        ],
    ),
    "bigint": (
        ["CAST(l AS BIGINT)", "5L", "4294967296", "-9223372036854775808"],
        [
            *["(<bigint> <sum> <integer>)", "(<integer> div <integer>)", "(n <sum> (<integer>))"],
            *["-(<bigint>)", "ABS(<bigint>)", "pmod(<bigint>, <integer>)", "mod(i, <integer>)"],
            *["crc32(<bytes>)", "xxhash64(<any>)", "xxhash64(<any>, <any>, NULL)"],
            *["CAST(<number> AS BIGINT)", "CAST(n AS LONG)", "from_int64(<binary>)"],
        ],
    ),
    "double": (
        ["CAST(d AS DOUBLE)", "0.5D", "1e3", "-2.5E-1"],
        [
            *["(<double> <sum> <number>)", "(<number> / <number>)", "(n / (<number>))", "-n"],
            *["abs(<double>)", "abs(n)", "+d", "pmod(<double>, <number>)", "(d * 0.5)"],
            *["CAST(n AS DOUBLE)", "CAST(<integer> AS DOUBLE)"],
        ],
    ),
    "string": (
        ["s", "s", "t", "n", "''", "'a'", '"É,"', r"'\t\'\\\u00e9\101\%\q\uD83D\uDE00\0'"],
        [
            *["(<string> || <string>)", "concat(<printable>, <printable>, <string>)"],
            *["(<string> || (<printable>) || <string>)", "md5(<bytes>)", "sha1(<bytes>)"],
            *["sha2(<bytes>, <bits>)", "substr(<printable>, <small>)", "reverse(<printable>)"],
            *["substring(<string>, <small>, <small>)", "substr(<string>, <int>, <int>)"],
            *["<pad>(<printable>, <small>)", "<pad>(<string>, <small>, <string>)"],
            *["split_part(<string>, t, <small>)", "split_part(<string>, ',', <small>)"],
            *["lower(<string>)", "upper(<string>)", "<trim>(<string>)", "hex(<bytes>)"],
            *["hex(<number>)", "CAST(<printable> AS STRING)", "CAST(CAST(d AS DOUBLE) AS STRING)"],
            "hex(<string> || <binary>)",
        ],
    ),
    "binary": (
        ["unhex(b)", "unhex(b)", "X''", "x'00fF'", "X'123'"],
        [
            *["(<binary> || <binary>)", "unhex(<string>)", "CAST(<string> AS BINARY)"],
            *["substr(<binary>, <small>)", "substr(<binary>, k, <small>)", "int64(<integer>)"],
            *["<pad>(<binary>, <small>)", "<pad>(<binary>, <small>, <binary>)", "int16(<integer>)"],
            *["int32(<integer>)", "salt(<binary>, 7)", "salt(<binary>, 256)"],
        ],
    ),
    "boolean": (
        ["CAST(f AS BOOLEAN)", "CAST(f AS BOOLEAN)", "TRUE", "false", "(i > k)", "(s IS NULL)"],
        [
            *["(<number> <compare> <number>)", "(<bytes> <compare> <bytes>)"],
            *["(n <compare> <number>)", "(<integer> <compare> 2.5)", "(f <compare> (<boolean>))"],
            *["(<boolean> <and> <not><boolean> <and> <boolean>)", "(<boolean> <and> NULL)"],
            *["((<any>) IS <not>NULL)", "(<number> <not>BETWEEN <number> AND <number>)"],
            *["(<string> <not>BETWEEN 'a' AND t)", "(<number> <not>IN (<number>, <number>))"],
            *["(<number> <not>IN (3, 0, -1, 7))", "(<string> <not>IN ('é', NULL, 'a', ''))"],
            *["(n IN (12, 1))", "(<string> <not>LIKE t)", "(<printable> <not>LIKE <pattern>)"],
            *["CAST(n AS BOOLEAN)", "CAST(<number> AS BOOLEAN)", "(<any> <compare> NULL)"],
        ],
    ),
}
BRANCHES = [
    "if(<boolean>, <same>, <same>)",
    "coalesce(<same>, NULL, <same>)",
    "nvl(<same>, <same>)",
    "CASE WHEN <boolean> THEN <same> WHEN <boolean> THEN <same> END",
    "CASE <integer> WHEN 1 THEN <same> WHEN <integer> THEN NULL ELSE <same> END",
]
WORDS = {
    "sum": ["+", "-", "*", "%"],
    "compare": ["=", "==", "<>", "!=", "<", "<=", ">", ">=", "<=>"],
    "and": ["AND", "or"],
    "not": ["", "NOT "],
    "pad": ["lpad", "RPAD"],
    "trim": ["trim", "ltrim", "rtrim"],
    "bits": ["0", "224", "256", "384", "512", "1"],
    "pattern": ["'a%'", "'%b'", "'%a%c'", "'_'", "'%__'", r"'A\_%'", "'%!%_' ESCAPE '!'", "'1%'"],
}
# JDK 17 prints some doubles with a needless digit, so computed ones are not made into text.
UNIONS = {
    "integer": ["int", "bigint"],
    "number": ["int", "bigint", "double"],
    "bytes": ["string", "binary"],
    "printable": ["string", "string", "int", "bigint", "boolean"],
    "any": ["int", "bigint", "double", "string", "binary", "boolean"],
}


def random_expression(draw: random.Random, kind: str = "any", depth: int = 3) -> str:
    if kind in WORDS:
        return draw.choice(WORDS[kind])
    kind = draw.choice(UNIONS.get(kind, [kind]))
    leaves, calls = FORMS[kind]
    if depth == 0 or not calls:
        return draw.choice(leaves)
    form = draw.choice(BRANCHES if draw.random() < 0.15 else calls).replace("same", kind)
    return re.sub(
        r"<([a-z]+)>", lambda m: random_expression(draw, m[1], draw.randrange(depth)), form
    )


def random_row(draw: random.Random) -> list[str | None]:
    return [None if draw.random() < 0.08 else draw.choice(values) for values in COLUMNS.values()]
