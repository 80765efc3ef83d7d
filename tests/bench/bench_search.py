"""Searches a million names: lakewalk against fzf and fzy, in process and as a whole process.

The names are imported into the embedded lake and crawled. The peers read them from a file in
the page cache and use every core; lakewalk uses two. --each lists the queries' figures.
"""

import argparse
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean, median

from measure import LAKEWALK, Run, Table, driver, home, names_file, peer, run
from queries import LISTED, sampled

NAMES = 1_000_000
REPEATS = 2
UNITS = {"µs": 1e-3, "ms": 1.0, "s": 1e3}


def fzf_matching(fzf: str, query: str, names: Path) -> float | None:
    """Milliseconds, by fzf's own account of its fastest round; None if it gives none."""
    out = run([fzf, "--filter", query, "--bench", "300ms"], {}, names, (0, 1, 2)).out
    found = re.search(r"min: +([\d.]+)(µs|ms|s)", out)
    return float(found[1]) * UNITS[found[2]] if found else None


def in_process(
    table: Table, env: Mapping[str, str], queries: Sequence[str], names: Path, each: bool
) -> float:
    """Returns the peak memory of one process that answers all the queries."""
    title = f"top 200 in process, mean of {len(queries)} queries"
    done = run([driver("search"), "time"], env, queries)
    ours = [float(line.split()[0]) for line in done.out.splitlines()]
    fzf, theirs = peer("fzf"), []
    for query in queries:
        time = fzf_matching(fzf, query, names) if fzf else None
        if time is None:
            table.skip(title, "needs an fzf that has --bench, in $FZF or on PATH")
            return done.mebibytes
        theirs.append(time)

    def compare(measure: str, a: float, b: float, target: int | None = None) -> None:
        verdict = (f"{target}x", b / a >= target) if target else ("", None)
        table.row(measure, f"{a:.2f} ms", f"fzf: {b:.1f} ms", f"{b / a:.1f}x faster", *verdict)

    rows = list(zip(queries, ours, theirs, strict=True))
    for query, a, b in rows if each else rows[: len(LISTED)]:
        compare(f"top 200 in process, `{query}`", a, b)
    compare(title, geometric_mean(ours), geometric_mean(theirs), 10)
    query, a, b = min(rows, key=lambda row: row[2] / row[1])
    compare(f"top 200 in process, the closest query: `{query}`", a, b, 1)
    return done.mebibytes


def best_of(command: Sequence[str | Path], env: Mapping[str, str], stdin: Path | None) -> Run:
    runs = [run(command, env, stdin or (), (0, 1), keep=False) for _ in range(REPEATS)]
    return Run(min(r.seconds for r in runs), max(r.mebibytes for r in runs), "")


def whole_process(
    table: Table, env: Mapping[str, str], queries: Sequence[str], names: Path, session: float
) -> None:
    title = f"`lakewalk search Q`, whole process, mean of {len(queries)} queries"
    fzf, fzy = peer("fzf"), peer("fzy")
    if not fzf or not fzy:
        table.skip(title, "needs fzf and fzy, in $FZF and $FZY or on PATH")
        return
    ours, by_fzf, best = [], [], []
    for query in queries:
        ours.append(best_of([LAKEWALK, "search", "--", query], env, None))
        by_fzf.append(best_of([fzf, "--filter", query], {}, names))
        best.append(min(by_fzf[-1].seconds, best_of([fzy, "-e", query], {}, names).seconds))
    a, b = geometric_mean(r.seconds for r in ours) * 1e3, geometric_mean(best) * 1e3
    theirs = f"the faster of fzf and fzy: {b:.0f} ms"
    table.row(title, f"{a:.1f} ms", theirs, f"{b / a:.1f}x faster", "5x", b / a >= 5)
    b = median(r.mebibytes for r in by_fzf)
    for measure, a in (
        ("peak memory, `lakewalk search Q`, worst query", max(r.mebibytes for r in ours)),
        ("peak memory, one process that answers every query", session),
    ):
        table.row(
            measure,
            f"{a:.0f} MiB",
            f"fzf, median: {b:.0f} MiB",
            f"{a / b:.2f}",
            "under 0.5",
            a < b / 2,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", action="store_true")
    each = parser.parse_args().each
    names = names_file(NAMES)
    queries = LISTED + sampled(names, NAMES)
    table = Table()
    with tempfile.TemporaryDirectory() as folder:
        env = home(Path(folder))
        run([LAKEWALK, "import", names], env)
        crawl = run([LAKEWALK, "index"], env)
        size = sum(file.stat().st_size for file in Path(folder).glob("cache/index/*")) / 2**20
        table.row(
            f"index {NAMES:,} names of the embedded lake",
            f"{crawl.seconds:.1f} s, {crawl.mebibytes:.0f} MiB of memory, {size:.0f} MiB on disk",
        )
        session = in_process(table, env, queries, names, each)
        whole_process(table, env, queries, names, session)


if __name__ == "__main__":
    main()
