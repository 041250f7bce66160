"""Prints seeded JSON texts, valid and mutated, each with what Python's `json` makes of it.

One case a line: the text in hex, a space, and the value in the spelling of `spell` or `error`.
"""

import json
import math
import random
import re
import struct

NUMBERS = [
    *["0", "-0", "-0.0", "1", "-17", "1.5", "1e+30", "1E-7", "0.1e1", "5e-324", "1.7976931348623157e308", "1e999"],
    *["NaN", "Infinity", "-Infinity", "1e4294967297", "1e-4294967297", "0e99999999999", str(int(1e30))],
    *["9" * 400, "9" * 4301, "0." + "3" * 60, "2.2250738585072011e-308", "9007199254740993.0", "-" + "1" * 25 + ".5"],
    *[str(sign * 2**bits + step) for sign in (1, -1) for bits in (31, 63, 64, 127, 128) for step in (-1, 0, 1)],
]
STRING_PARTS = [
    *["a", "b", "/", "~", " ", "é", "▁", "😀", "\x7f", "\u2028", "x" * 40, ",", ":", "{", "]"],
    *[r"\n", r"\"", r"\\", r"\/", r"\u0000", r"\u0061", r"\ud83d\ude00", r"\ud800", r"\uDC00", r"\ue000", "ud800"],
]
NOISE = [bytes([byte]) for byte in b"{}[]\",:\\0-+.eEu \n\t\x0c\x00\xff\xc3'Nt"] + [b"\xef\xbb\xbf", b"\xed\xa0\x80"]


def generate(rng, depth=0):
    def space():
        return rng.choice(["", "", " ", "\n  ", "\r\n\t"])

    def string():
        return '"' + "".join(rng.choices(STRING_PARTS, k=rng.randrange(4))) + '"'

    def children(key):
        members = (space() + key() + generate(rng, depth + 1) + space() for _ in range(rng.randrange(5)))
        return ",".join(members) + space()

    match rng.randrange(0 if depth else 3, 6 if depth < 3 else 3):
        case 0:
            return rng.choice(NUMBERS if rng.random() < 0.3 else ["1", "2.5", repr(rng.uniform(-30, 0))])
        case 1:
            return string()
        case 2:
            return rng.choice(["true", "false", "null"])
        case 3:
            return "[" + children(str) + "]"
        case _:
            return "{" + children(lambda: string() + space() + ":" + space()) + "}"


def mutate(rng, data):
    at = rng.randrange(len(data) + 1)
    return data[:at] + rng.choice([b"", rng.choice(NOISE)]) + data[at + rng.choice([0, 1, 1, len(data)]) :]


def whole(text):
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def spell(value):
    if isinstance(value, dict):
        return "{" + "".join(f"{spell(key)}:{spell(item)}," for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + "".join(f"{spell(item)}," for item in value) + "]"
    if isinstance(value, str):
        return "s" + whole(value).encode().hex()
    if isinstance(value, float) and not math.isnan(value):
        return "f" + struct.pack(">d", value).hex()
    return json.dumps(value)


def read(data):
    try:
        return spell(json.loads(data.decode(), object_pairs_hook=lambda pairs: {whole(k): v for k, v in pairs}))
    except ValueError:
        return "error"


def main():
    rng = random.Random(0)
    texts = [number.encode() for number in NUMBERS] + [f"[{number}]".encode() for number in NUMBERS]
    for _ in range(5000):
        data = generate(rng).encode()
        texts += [data, mutate(rng, data), mutate(rng, data), mutate(rng, mutate(rng, data))]
    print("\n".join(f"{data.hex()} {read(data)}" for data in texts))


if __name__ == "__main__":
    main()
