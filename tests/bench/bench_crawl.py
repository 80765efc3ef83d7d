"""Crawls 2,000 schemas at 50 ms a request: lakewalk against a serial client.

The server is a stand-in for Iceberg REST. The serial client repeats lakewalk's requests, one
after another on one connection. All of them would take it five minutes, so it sends a random
sample and its time is scaled up, unless --whole is given.
"""

import argparse
import http.client
import json
import random
import sys
import tempfile
import time
from pathlib import Path

from measure import LAKEWALK, Table, home, run
from servers.iceberg.stub import Stub
from servers.web import Reply, Request

SCHEMAS = 2000
TABLES = 20
DELAY = 0.05
SAMPLE = 200
TARGET = 12


class SlowStub(Stub):
    def handle(self, request: Request) -> Reply:
        time.sleep(DELAY)
        return super().handle(request)


def serially(port: int, targets: list[str]) -> float:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    start = time.perf_counter()
    for target in targets:
        connection.request("GET", target)
        connection.getresponse().read()
    connection.close()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--whole", action="store_true")
    whole = parser.parse_args().whole
    with SlowStub() as server, tempfile.TemporaryDirectory() as folder:
        server.schemas = {f"s{i}": [f"t{i}_{j}" for j in range(TABLES)] for i in range(SCHEMAS)}
        ours = run([LAKEWALK, "index", "--json"], home(Path(folder), server.url))
        if json.loads(ours.out)["names"] != 1 + SCHEMAS * (1 + TABLES):
            sys.exit(f"the crawl missed names: {ours.out}")
        targets = [request.target for request in server.requests]
        sent = targets if whole else random.Random(1).sample(targets, SAMPLE)
        theirs = serially(server.port, sent) * len(targets) / len(sent)
    ratio = theirs / ours.seconds
    Table().row(
        f"crawl {SCHEMAS:,} schemas, {DELAY * 1000:.0f} ms a request",
        f"{ours.seconds:.1f} s, {len(targets):,} requests",
        f"serial: {theirs:.0f} s" + ("" if whole else f", scaled from {SAMPLE} requests"),
        f"{ratio:.1f}x faster",
        f"{TARGET}x",
        ratio >= TARGET,
    )


if __name__ == "__main__":
    main()
