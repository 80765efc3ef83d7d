"""Fixtures for Unity Catalog: the stand-in, or a server of your own."""

import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

import pytest
from servers.unity.standin import UnityStandIn

if TYPE_CHECKING:
    from servers.unity.driver import UnityDriver


@pytest.fixture
def start_unity(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Callable[..., "UnityDriver"]]:
    """start_unity(authorization) starts a stand-in with the catalog `main`; the driver is its
    admin. Only without authorization has it a storage root, for models and managed volumes."""
    from servers.unity.driver import UnityDriver

    with ExitStack() as stack:

        def start(authorization: bool) -> UnityDriver:
            folder = tmp_path_factory.mktemp("unity")
            server = stack.enter_context(UnityStandIn(folder, authorization))
            token = server.token_for("admin") if authorization else None
            driver = UnityDriver(server.url, "main", folder, token)
            stack.callback(driver.disconnect)
            driver.server = server
            driver.create_catalog("main", None if authorization else (folder / "main").as_uri())
            return driver

        yield start


@pytest.fixture
def unity_lake(start_unity: Callable[..., "UnityDriver"]) -> "UnityDriver":
    """With authorization on."""
    return start_unity(authorization=True)


@pytest.fixture
def unity_external(tmp_path_factory: pytest.TempPathFactory) -> Iterator["UnityDriver"]:
    """Without LAKEWALK_TEST_CATALOG, it creates a catalog with a random name and removes it."""
    from servers.unity.driver import UnityDriver

    catalog = os.environ.get("LAKEWALK_TEST_CATALOG")
    driver = UnityDriver(
        os.environ["LAKEWALK_TEST_URL"].rstrip("/"),
        catalog or f"lw{uuid.uuid4().hex[:10]}",
        tmp_path_factory.mktemp("unity"),
        os.environ.get("LAKEWALK_TEST_TOKEN"),
    )
    with ExitStack() as stack:
        stack.callback(driver.disconnect)
        if not catalog:
            driver.create_catalog(driver.catalog)
            stack.callback(driver.remove_catalog, driver.catalog)
        yield stack.enter_context(driver)
