"""Seeds and reads an Iceberg REST server with pyiceberg."""

import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import pyarrow  # type: ignore[import-untyped]
import requests
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.exceptions import NoSuchTableError
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.table import Table
from pyiceberg.transforms import IdentityTransform
from pyiceberg.types import LongType, NestedField, StringType
from servers.driver import ROWS, Driver, Feature, Path

SCHEMA = Schema(NestedField(1, "id", LongType()), NestedField(2, "region", StringType()))
BY_REGION = PartitionSpec(PartitionField(2, 1000, IdentityTransform(), "region"))


class IcebergDriver(Driver):
    """`client` is the pyiceberg catalog. call() covers what that lacks or cannot spell."""

    features = frozenset(Feature)
    odd_names: tuple[str, ...] = (
        "lkc-9x",
        "with space",
        "a+b",
        "100%",
        "a/b",
        "销售订单",
        "q?x=1&y",
        "it's`x\"",
    )

    def __init__(self, url: str, warehouse: str | None = None, token: str | None = None):
        super().__init__()
        self.url = url
        self.catalog = warehouse or "main"
        self._warehouse = warehouse
        self._token = token
        options = {"warehouse": warehouse, "token": token}
        self.client = RestCatalog(
            self.catalog, uri=url, **self._storage(), **{k: v for k, v in options.items() if v}
        )
        self._session = requests.Session()
        if token:
            self._session.headers["Authorization"] = f"Bearer {token}"

    def _storage(self) -> dict[str, str]:
        return {"py-io-impl": "pyiceberg.io.pyarrow.PyArrowFileIO"}

    def settings(self, url: str | None = None) -> dict[str, str]:
        settings = {"type": "iceberg", "url": url or str(self.url)}
        if self._warehouse:
            settings["warehouse"] = self._warehouse
        if self._token:
            settings["token_env"] = "ICEBERG_TOKEN"
        return settings

    def environment(self) -> dict[str, str]:
        return {"ICEBERG_TOKEN": self._token} if self._token else {}

    def call(self, method: str, route: str, body: Any = None, **query: str) -> Any:
        """A request below /v1/{prefix}/. Gives its JSON, or None for a 404."""
        url = self.client.url("") + route
        response = self._session.request(method, url, json=body, params=query, timeout=120)
        if response.status_code == 404 and method == "GET":
            return None
        assert response.ok, f"{method} {url}: {response.status_code} {response.text}"
        return response.json() if response.content else {}

    @staticmethod
    def route(path: Path, collection: str | None = None) -> str:
        """Of a namespace or, given "tables" or "views", of an object."""
        levels = path[1:-1] if collection else path[1:]
        route = "namespaces/" + quote("\x1f".join(levels), safe="")
        return f"{route}/{collection}/{quote(path[-1], safe='')}" if collection else route

    def table(self, path: Path) -> Table:
        table: Table = self.client.load_table(path[1:])
        return table

    def metadata(self, path: Path) -> dict[str, Any]:
        """Of a table or a view."""
        for collection in ("tables", "views"):
            if loaded := self.call("GET", self.route(path, collection)):
                return dict(loaded["metadata"])
        raise NoSuchTableError(path)

    def create_schema(self, path: Path, properties: Mapping[str, str] | None = None) -> None:
        self.client.create_namespace(path[1:], dict(properties or {}))

    def create_table(
        self, path: Path, properties: Mapping[str, str] | None = None, data: bool = False
    ) -> None:
        self.client.create_table(
            path[1:],
            SCHEMA,
            partition_spec=BY_REGION if data else PartitionSpec(),
            properties=dict(properties or {}),
        )
        if data:
            self.append(path, ROWS)

    def append(self, path: Path, rows: list[dict[str, Any]]) -> None:
        """Makes a commit."""
        self.table(path).append(pyarrow.Table.from_pylist(rows, SCHEMA.as_arrow()))

    def create_view(self, path: Path, sql: str, dialect: str = "spark") -> None:
        version = {
            "version-id": 1,
            "schema-id": 0,
            "timestamp-ms": int(time.time() * 1000),
            "summary": {},
            "default-namespace": path[1:-1],
            "representations": [{"type": "sql", "sql": sql, "dialect": dialect}],
        }
        view = {"name": path[-1], "schema": SCHEMA.model_dump(), "view-version": version}
        self.call("POST", self.route(path[:-1]) + "/views", {**view, "properties": {}})

    def _pages(self, route: str, key: str, **query: str) -> list[Any]:
        items = []
        token: str | None = ""
        while token is not None:
            page = self.call("GET", route, pageToken=token, pageSize="1000", **query) or {}
            items += page.get(key, [])
            token = page.get("next-page-token") or None
        return items

    def children(self, path: Path) -> dict[str, str] | None:
        if len(path) == 1:
            return {levels[-1]: "schema" for levels in self._pages("namespaces", "namespaces")}
        if self.call("GET", self.route(path)) is None:
            return None
        nested = self._pages("namespaces", "namespaces", parent="\x1f".join(path[1:]))
        found = {levels[-1]: "schema" for levels in nested}
        for kind in ("table", "view"):
            for item in self._pages(f"{self.route(path)}/{kind}s", "identifiers"):
                assert found.get(item["name"], "schema") == "schema", f"{item} is listed twice"
                found[item["name"]] = kind
        return found

    def identity(self, path: Path) -> str:
        metadata = self.metadata(path)
        return str(metadata.get("table-uuid") or metadata["view-uuid"])

    def properties(self, path: Path) -> dict[str, str]:
        found = self.call("GET", self.route(path)) or self.metadata(path)
        return {
            key: value
            for key, value in (found.get("properties") or {}).items()
            if key != "location" and not key.startswith("nessie.")
        }

    def partitions(self, path: Path) -> list[Any]:
        return list(self.metadata(path)["partition-specs"])

    def rows(self, path: Path) -> list[dict[str, Any]]:
        return sorted(self.table(path).scan().to_arrow().to_pylist(), key=lambda row: row["id"])

    def remove_schema(self, path: Path) -> None:
        for name, kind in (self.children(path) or {}).items():
            if kind == "schema":
                self.remove_schema((*path, name))
            else:
                self.call("DELETE", self.route((*path, name), f"{kind}s"), purgeRequested="false")
        # The reference server forgets a namespace with its last child, if nothing else holds it.
        if self.call("GET", self.route(path)) is not None:
            self.call("DELETE", self.route(path))


class NessieDriver(IcebergDriver):
    def _storage(self) -> dict[str, str]:
        keys = {"s3.access-key-id": "test", "s3.secret-access-key": "test"}
        return {**super()._storage(), **keys, "s3.region": "us-east-1"}
