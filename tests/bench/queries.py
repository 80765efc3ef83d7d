"""Seeded queries, as someone might type them who wants one catalog.schema.object."""

import random
import re
import string
from collections.abc import Callable
from pathlib import Path

Style = Callable[[str, random.Random], str]

LISTED = ["o", "ord", "custord", "fin.pay.refund", "stg_invoice_daily", "zzq"]


def name(wanted: str, rng: random.Random) -> str:
    return wanted.rsplit(".", 1)[1].lower()


def prefix(wanted: str, rng: random.Random) -> str:
    whole = name(wanted, rng)
    return whole[: rng.randint(2, max(2, len(whole) - 1))]


def schema_and_name(wanted: str, rng: random.Random) -> str:
    return " ".join(wanted.lower().split(".")[1:])


def full_name(wanted: str, rng: random.Random) -> str:
    return wanted


def segments(wanted: str, rng: random.Random) -> str:
    """fin.pay.refu"""
    return ".".join(segment[: rng.randint(3, 6)] for segment in wanted.lower().split("."))


def word_starts(wanted: str, rng: random.Random) -> str:
    """custord: two to four letters of each word; numbers stay whole."""
    words = re.findall(r"[a-z]+|\d+", name(wanted, rng))
    return "".join(word if word.isdigit() else word[: rng.randint(2, 4)] for word in words)


def no_vowels(wanted: str, rng: random.Random) -> str:
    """cstmrordrs"""
    return re.sub(r"(?<=[a-z])[aeiou]|_", "", name(wanted, rng))


def typo(wanted: str, rng: random.Random) -> str:
    """Two letters swapped, or one dropped, added or replaced."""
    whole = name(wanted, rng)
    letters = [i for i, c in enumerate(whole[:-1]) if c.isalpha()]
    at, other = rng.choice(letters or [0]), rng.choice(string.ascii_lowercase)
    before, here, after = whole[:at], whole[at], whole[at + 1 :]
    edited = rng.choice([after[:1] + here + after[1:], after, other + here + after, other + after])
    return before + edited if before + edited != whole else typo(wanted, rng)


STYLES: list[Style] = [
    name,
    prefix,
    schema_and_name,
    full_name,
    segments,
    word_starts,
    no_vowels,
    typo,
]


def sampled(names: Path, lines: int, count: int = 50) -> list[str]:
    """Queries for random lines of the file, in each style by turns."""
    rng = random.Random(1)
    chosen = set(rng.sample(range(lines), count))
    with names.open() as file:
        wanted = [line.strip() for number, line in enumerate(file) if number in chosen]
    return [STYLES[i % len(STYLES)](line, rng) for i, line in enumerate(wanted)]
