"""The cost of the naming sentinel: requests in a poll of 100,000 tables, memory over 1,000 polls.

The server is the Iceberg REST stub, with 100 names a page. The peer lists the same tables with
pyiceberg, and checks nothing.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from pyiceberg.catalog.rest import RestCatalog  # noqa: E402
from servers.iceberg.stub import Stub  # noqa: E402
from servers.slack import Slack  # noqa: E402

SCHEMAS, TABLES = 100, 1000
POLLS, WARM_UP = 1000, 100
MAX_REQUESTS_PER_TABLE = 0.02
MAX_GROWTH = 1.10


def start(stub: Stub, slack: Slack, home: Path, *options: str) -> "subprocess.Popen[str]":
    binary = Path(os.environ.get("LAKEWALK_BUILD", "build")) / "lakewalk"
    home.mkdir(exist_ok=True)
    (home / "config.ini").write_text(f"[connection lake]\ntype = iceberg\nurl = {stub.url}\n")
    return subprocess.Popen(
        [str(binary), "watch", "main", "-c", "lake", *options],
        env={"LAKEWALK_HOME": str(home), "HOME": str(home), "SLACK_WEBHOOK_URL": slack.webhook},
        stdout=subprocess.PIPE,
        text=True,
    )


def row(measure: str, ours: str, peer: str, ratio: str, target: str, met: bool | None) -> None:
    verdict = "" if met is None else "met" if met else "MISSED"
    print(f"| {measure} | {ours} | {peer} | {ratio} | {target} | {verdict} |")


def one_poll(stub: Stub, slack: Slack, home: Path) -> None:
    """Every hundredth name is bad, and one more bad table is new."""
    names = [f"stg_{n}" if n % 100 else f"tmp_{n}" for n in range(TABLES)]
    stub.schemas = {f"s{n}": list(names) for n in range(SCHEMAS)}
    start(stub, slack, home, "--once").communicate()
    stub.schemas["s0"].append("tmp_new")
    stub.requests.clear()
    began = time.monotonic()
    log, _ = start(stub, slack, home, "--once").communicate()
    ours, requests = time.monotonic() - began, len(stub.requests)
    if "1 new table of 100,001" not in log or "tmp_new" not in slack.messages[-1]:
        sys.exit(f"the poll went wrong: {log}")

    stub.requests.clear()
    began = time.monotonic()
    catalog = RestCatalog("lake", uri=stub.url)
    seen = sum(len(catalog.list_tables(schema)) for schema in catalog.list_namespaces())
    theirs = time.monotonic() - began
    peer = f"pyiceberg, {seen:,} names"
    share = requests / (SCHEMAS * TABLES)
    row(
        "requests in a poll of 100,000 tables",
        f"{requests:,}",
        f"{peer}: {len(stub.requests):,}",
        f"{share:.3f} a table",
        f"at most {MAX_REQUESTS_PER_TABLE}",
        share <= MAX_REQUESTS_PER_TABLE,
    )
    row("its time", f"{ours:.1f} s", f"{theirs:.1f} s", f"{ours / theirs:.2f}x", "none", None)


def resident(pid: int) -> int:
    """In KiB."""
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)]))


def many_polls(stub: Stub, slack: Slack, home: Path) -> None:
    """Every 50 polls a bad table replaces another, so findings and alerts take part."""
    names = [f"stg_{n}" for n in range(TABLES)]
    stub.schemas = {"staging": names}
    sizes = {}
    with start(stub, slack, home, "--every", "1ms", "--json") as watcher:
        assert watcher.stdout
        for count in range(1, POLLS + 1):
            if "POLL_FAILED" in (line := watcher.stdout.readline()) or not line:
                watcher.kill()
                sys.exit(f"poll {count} went wrong: {line}")
            stub.requests.clear()
            if count % 50 == 0:
                stub.schemas["staging"] = [*names, f"tmp_{count}"]
            if count in (WARM_UP, POLLS):
                sizes[count] = resident(watcher.pid)
        watcher.terminate()
        watcher.communicate()
    growth = sizes[POLLS] / sizes[WARM_UP]
    row(
        f"memory after {POLLS:,} polls of {TABLES:,} tables",
        f"{sizes[POLLS] / 1024:.1f} MiB",
        f"itself after {WARM_UP}: {sizes[WARM_UP] / 1024:.1f} MiB",
        f"{growth:.2f}x",
        f"at most {MAX_GROWTH:.2f}x",
        growth <= MAX_GROWTH,
    )


def main() -> None:
    os.environ["no_proxy"] = "127.0.0.1"
    print("| measure | lakewalk | peer | ratio | target | |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, Stub() as stub, Slack() as slack:
        one_poll(stub, slack, Path(folder) / "large")
        many_polls(stub, slack, Path(folder) / "long")


if __name__ == "__main__":
    main()
