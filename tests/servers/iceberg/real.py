"""Starts the two real Iceberg REST servers.

In tests/, `python -m servers.iceberg.real [nessie]` prints the URL of one and keeps it running.
"""

import signal
import sys
import tempfile
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from servers.process import JVM_OPTIONS, Server, free_port, jar, java, start_moto

REFERENCE = "org.apache.iceberg:iceberg-open-api:1.10.1"
NESSIE = "org.projectnessie.nessie:nessie-quarkus:0.99.0:jar:runner"

# Nessie lets nobody read or change what is in a schema whose name ends in this.
LOCKED = "locked"


@contextmanager
def reference_server(folder: Path) -> Iterator[str]:
    """Iceberg's reference catalog, with its warehouse in `folder`. Gives its URL."""
    port = free_port()
    source = Path(__file__).with_name("IcebergServer.java")
    command = [java(17), *JVM_OPTIONS, "-cp", jar(REFERENCE), source, str(port), folder]
    with Server([str(word) for word in command], port, folder, "/v1/config") as server:
        yield server.url


def _nessie_properties(port: int, s3: str) -> dict[str, object]:
    storage = "nessie.catalog.service.s3.default-options"
    guarded = "['READ_ENTITY_VALUE','UPDATE_ENTITY','DELETE_ENTITY']"
    return {
        "quarkus.http.host": "127.0.0.1",
        "quarkus.http.port": port,
        "quarkus.http.access-log.enabled": "false",
        "quarkus.management.host": "127.0.0.1",
        "quarkus.management.port": free_port(),
        "quarkus.otel.sdk.disabled": "true",
        "nessie.catalog.default-warehouse": "lake",
        "nessie.catalog.warehouses.lake.location": "s3://lake/",
        f"{storage}.endpoint": s3,
        f"{storage}.region": "us-east-1",
        f"{storage}.path-style-access": "true",
        f"{storage}.request-signing-enabled": "false",
        f"{storage}.access-key": "urn:nessie-secret:quarkus:moto",
        "moto.name": "test",
        "moto.secret": "test",
        "nessie.server.authorization.enabled": "true",
        "nessie.server.authorization.rules.all": (
            f"!(path.contains('{LOCKED}.') && op in {guarded})"
        ),
    }


@contextmanager
def nessie_server(folder: Path) -> Iterator[str]:
    """Nessie, with its warehouse in moto's S3. Gives the URL of its Iceberg endpoint."""
    command = [str(java(21)), *JVM_OPTIONS, "-jar", str(jar(NESSIE))]
    with start_moto(folder) as moto:
        urllib.request.urlopen(urllib.request.Request(f"{moto.url}/lake", method="PUT")).close()
        port = free_port()
        (folder / "config").mkdir()
        (folder / "config" / "application.properties").write_text(
            "".join(f"{key}={value}\n" for key, value in _nessie_properties(port, moto.url).items())
        )
        with Server(command, port, folder, "/iceberg/v1/config") as server:
            yield f"{server.url}/iceberg"


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    start = nessie_server if sys.argv[1:] == ["nessie"] else reference_server
    with tempfile.TemporaryDirectory() as scratch, start(Path(scratch)) as address:
        print(address, flush=True)
        signal.pause()
