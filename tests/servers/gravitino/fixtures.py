"""Fixtures for Gravitino: the stand-in, or a server of your own."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest
from servers.driver import Feature
from servers.gravitino import entities
from servers.gravitino.standin import Gravitino

if TYPE_CHECKING:
    from servers.gravitino.driver import GravitinoDriver


def _seed(server: Gravitino, folder: Path) -> None:
    metalake = entities.create(server.root, "metalake", {"name": "demo"}, server.admin)
    iceberg = {"catalog-backend": "jdbc", "warehouse": (folder / "ice").as_uri()}
    for name, kind, provider, properties in (
        ("ice", "relational", entities.ICEBERG, iceberg),
        ("files", "fileset", "fileset", {"location": (folder / "files").as_uri()}),
        ("ml", "model", "model", {}),
    ):
        catalog = {"name": name, "type": kind, "provider": provider, "properties": properties}
        entities.create(metalake, "catalog", catalog, server.admin)


@pytest.fixture
def start_gravitino(
    tmp_path_factory: pytest.TempPathFactory,
) -> Iterator[Callable[..., "GravitinoDriver"]]:
    """Starts a stand-in with the options given. Its metalake `demo` has the catalogs `ice`,
    `files` and `ml`, and the driver acts as the service admin."""
    from servers.gravitino.driver import GravitinoDriver

    with ExitStack() as stack:

        def start(**options: Any) -> GravitinoDriver:
            server = stack.enter_context(Gravitino(**options))
            _seed(server, tmp_path_factory.mktemp("gravitino"))
            token = next(iter(server.tokens), None) if server.tokens else None
            service = f"{server.url}/iceberg"
            return GravitinoDriver(server.url, "demo", "ice", service, server.admin, token)

        yield start


@pytest.fixture
def gravitino_lake(start_gravitino: Callable[..., "GravitinoDriver"]) -> "GravitinoDriver":
    return start_gravitino()


@pytest.fixture
def gravitino_external() -> Iterator["GravitinoDriver"]:
    """Also reads LAKEWALK_TEST_METALAKE, LAKEWALK_TEST_USER and LAKEWALK_TEST_ICEBERG_URL.

    The catalog must be an Iceberg catalog. The last names the Iceberg REST service that serves
    it; with that, views are moved and rows are written and read.
    """
    from servers.gravitino.driver import GravitinoDriver

    with GravitinoDriver(
        os.environ["LAKEWALK_TEST_URL"],
        os.environ["LAKEWALK_TEST_METALAKE"],
        os.environ["LAKEWALK_TEST_CATALOG"],
        os.environ.get("LAKEWALK_TEST_ICEBERG_URL"),
        os.environ.get("LAKEWALK_TEST_USER", "anonymous"),
        os.environ.get("LAKEWALK_TEST_TOKEN"),
    ) as driver:
        if driver.iceberg_url:
            driver.features |= {Feature.ROWS}
        yield driver
