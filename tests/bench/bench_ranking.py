"""How often the wanted name comes first, on real table names: lakewalk against fzf.

$LAKEWALK_REAL_NAMES names a file of catalog.schema.table lines. Many schemas hold a table of
the same name, and no query for that name can tell them apart, so any of them counts: a first
hit is right if it agrees with the wanted name in the segments that the query was made from.
"""

import argparse
import os
import random
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import queries
from measure import Table, driver, home, peer, run

TITLE = "the wanted name comes first"
# The style of each class, and how many segments it draws on.
CLASSES = {
    "name": (queries.name, 1),
    "`schema name`": (queries.schema_and_name, 2),
    "abbreviation by word starts": (queries.word_starts, 1),
    "abbreviation without vowels": (queries.no_vowels, 1),
    "a typo": (queries.typo, 1),
}


def first_by_fzf(fzf: str, names: Path, query: str) -> str:
    return run([fzf, "--filter", query], {}, names, (0, 1)).out.split("\n", 1)[0]


def share(firsts: list[str], wanted: list[str], segments: int) -> float:
    """How many first hits agree with the wanted name in its last segments."""
    pairs = zip(firsts, wanted, strict=True)
    return sum(a.split(".")[-segments:] == b.split(".")[-segments:] for a, b in pairs) / len(wanted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=1000, help="in each class")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    table, fzf = Table(), peer("fzf")
    names = Path(os.environ.get("LAKEWALK_REAL_NAMES", ""))
    if not names.is_file() or not fzf:
        table.skip(TITLE, "needs a file in $LAKEWALK_REAL_NAMES, and fzf in $FZF or on PATH")
        return
    lines = sorted(names.read_text().splitlines())
    rng = random.Random(args.seed)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        env = home(Path(folder), "http://127.0.0.1:9")
        run([driver("search"), "fill"], env, lines)
        for label, (style, segments) in CLASSES.items():
            wanted = rng.sample(lines, min(args.queries, len(lines)))
            typed = [style(line, rng) for line in wanted]
            firsts = (
                run([driver("search"), "first"], env, typed).out.splitlines(),
                list(pool.map(partial(first_by_fzf, fzf, names), typed)),
            )
            ours, theirs = (share(first, wanted, segments) for first in firsts)
            table.row(
                f"{TITLE}: {label}, {len(wanted):,} queries",
                f"{ours:.1%}",
                f"fzf: {theirs:.1%}",
                f"{(ours - theirs) * 100:+.1f} points",
                "more often",
                ours > theirs,
            )
            ours, theirs = (share(first, wanted, 3) for first in firsts)
            table.row("the same, counting no namesake", f"{ours:.1%}", f"fzf: {theirs:.1%}")


if __name__ == "__main__":
    main()
