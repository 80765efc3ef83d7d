"""Fixtures for Databricks: the stand-in, or a workspace of your own."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest
from servers.databricks.standin import DatabricksStandIn
from servers.databricks.warehouse import WAREHOUSE_ID
from servers.driver import Feature

if TYPE_CHECKING:
    from servers.databricks.driver import DatabricksDriver


@pytest.fixture
def databricks_lake(tmp_path_factory: pytest.TempPathFactory) -> Iterator["DatabricksDriver"]:
    """A workspace with the catalog `main` and a SQL warehouse; the driver is its admin."""
    from servers.databricks.driver import DatabricksDriver

    folder = tmp_path_factory.mktemp("databricks")
    with DatabricksStandIn(folder) as server:
        driver = DatabricksDriver(server.url, "main", folder, server.token_for(), WAREHOUSE_ID)
        driver.server = server
        driver.client.catalogs.create("main")
        yield driver


@pytest.fixture
def databricks_external(tmp_path_factory: pytest.TempPathFactory) -> Iterator["DatabricksDriver"]:
    """Also reads LAKEWALK_TEST_LOCATION, a folder in an external location under which to
    register tables, and LAKEWALK_TEST_WAREHOUSE, the id of a SQL warehouse (optional)."""
    from servers.databricks.driver import DatabricksDriver

    with DatabricksDriver(
        os.environ["LAKEWALK_TEST_URL"],
        os.environ["LAKEWALK_TEST_CATALOG"],
        tmp_path_factory.mktemp("databricks"),
        os.environ["LAKEWALK_TEST_TOKEN"],
        os.environ.get("LAKEWALK_TEST_WAREHOUSE"),
    ) as driver:
        driver.location = os.environ["LAKEWALK_TEST_LOCATION"].rstrip("/")
        driver.features -= {Feature.ROWS}
        yield driver
