"""Renames a schema of 1,000 tables at 50 ms a request: lakewalk against a pyiceberg loop.

Both work on the real reference server, through a proxy that delays each request. lakewalk's
time includes its plan, its search for what breaks, its journal and its checks.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from pyiceberg.catalog.rest import RestCatalog  # noqa: E402
from servers.iceberg.driver import IcebergDriver  # noqa: E402
from servers.iceberg.real import reference_server  # noqa: E402
from servers.proxy import Proxy  # noqa: E402

DELAY = 0.05
TARGET = 8


def with_lakewalk(url: str, home: Path, old: str, new: str) -> None:
    binary = Path(os.environ.get("LAKEWALK_BUILD", "build")) / "lakewalk"
    home.mkdir()
    (home / "config.ini").write_text(f"[connection lake]\ntype = iceberg\nurl = {url}\n")
    done = subprocess.run(
        [str(binary), "rename", f"main.{old}", new, "--yes", "-c", "lake"],
        env={"LAKEWALK_HOME": str(home), "HOME": str(home)},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(done.stderr)


def with_pyiceberg(url: str, old: str, new: str) -> None:
    catalog = RestCatalog("lake", uri=url)
    catalog.create_namespace(new)
    for table in catalog.list_tables(old):
        catalog.rename_table(table, (new, table[-1]))
    catalog.drop_namespace(old)


def measure(folder: Path, tables: int) -> list[tuple[float, int]]:
    """Seconds and requests, of lakewalk and then of pyiceberg."""
    results = []
    with reference_server(folder) as url, Proxy(url) as proxy:
        lake = IcebergDriver(url)
        lake.create_schema(("main", "first"))
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lake.create_table, [("main", "first", f"t{i}") for i in range(tables)]))
        proxy.delay(DELAY)
        for old, new in (("first", "second"), ("second", "third")):
            proxy.requests.clear()
            start = time.monotonic()
            if old == "first":
                with_lakewalk(proxy.url, folder / "home", old, new)
            else:
                with_pyiceberg(proxy.url, old, new)
            results.append((time.monotonic() - start, len(proxy.requests)))
            if len(lake.children(("main", new)) or {}) != tables:
                sys.exit(f"'{new}' lacks tables")
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=1000)
    tables = parser.parse_args().tables
    os.environ["no_proxy"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as folder:
        (ours, our_requests), (theirs, their_requests) = measure(Path(folder), tables)
    ratio = theirs / ours
    print("| measure | lakewalk | peer | ratio | target | |")
    print("|---|---|---|---|---|---|")
    print(
        f"| rename a schema of {tables:,} tables, {DELAY * 1000:.0f} ms a request "
        f"| {ours:.1f} s, {our_requests:,} requests "
        f"| pyiceberg loop: {theirs:.1f} s, {their_requests:,} requests "
        f"| {ratio:.1f}x faster | {TARGET}x | {'met' if ratio >= TARGET else 'MISSED'} |"
    )


if __name__ == "__main__":
    main()
