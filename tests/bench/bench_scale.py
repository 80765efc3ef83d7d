"""The same queries on one million names and on ten million.

Both indexes are filled from the list of names, with no server behind them. The first is
scanned by up to two threads, the second by up to eight.
"""

import tempfile
from pathlib import Path
from statistics import geometric_mean

from measure import LAKEWALK, Table, driver, home, names_file, run
from queries import LISTED, sampled

SMALL = 1_000_000
TARGET = 11
# Never contacted.
URL = "http://127.0.0.1:9"


def figures(count: int, queries: list[str]) -> tuple[float, float, float]:
    with tempfile.TemporaryDirectory() as folder:
        env = home(Path(folder), URL)
        run([driver("search"), "fill"], env, names_file(count))
        times = run([driver("search"), "time"], env, queries).out.splitlines()
        runs = [
            run([LAKEWALK, "search", "--offline", "--", query], env, codes=(0, 1), keep=False)
            for query in queries
        ]
    return (
        geometric_mean(float(line.split()[0]) for line in times),
        geometric_mean(r.seconds for r in runs) * 1e3,
        max(r.mebibytes for r in runs),
    )


def main() -> None:
    queries = LISTED + sampled(names_file(SMALL), SMALL)
    measures = [
        ("top 200 in process", "ms"),
        ("`lakewalk search Q`, whole process", "ms"),
        ("peak memory, worst query", "MiB"),
    ]
    small, large = figures(SMALL, queries), figures(10 * SMALL, queries)
    table = Table()
    for (measure, unit), one, ten in zip(measures, small, large, strict=True):
        table.row(
            f"10 million names: {measure}",
            f"{ten:.1f} {unit}",
            f"1 million: {one:.1f} {unit}",
            f"{ten / one:.1f}x",
            f"at most {TARGET}x",
            ten <= TARGET * one,
        )


if __name__ == "__main__":
    main()
