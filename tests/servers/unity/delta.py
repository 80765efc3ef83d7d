"""What the drivers of Unity Catalog and Databricks share: external Delta tables."""

import uuid
from abc import abstractmethod
from collections.abc import Mapping
from pathlib import Path as Folder
from typing import Any

from servers.driver import ROWS, Driver, Path
from servers.unity.columns import columns_of
from servers.unity.store import Json

TYPES = {"id": "long", "region": "string"}
TOKEN_ENV = "LAKE_TOKEN"


class DeltaDriver(Driver):
    """Tables' files go below `folder`."""

    def __init__(self, url: str, catalog: str, folder: Folder, token: str | None):
        super().__init__()
        self.url = url
        self.catalog = catalog
        self.folder = folder
        self.token = token

    def environment(self) -> dict[str, str]:
        return {TOKEN_ENV: self.token} if self.token else {}

    @abstractmethod
    def info(self, path: Path) -> Json:
        """A schema, table or view, as the server describes it."""

    @abstractmethod
    def register(
        self, path: Path, location: str, columns: list[Json], properties: Mapping[str, str]
    ) -> None: ...

    def new_location(self) -> str:
        return (self.folder / "external" / uuid.uuid4().hex).as_uri()

    def create_table(
        self, path: Path, properties: Mapping[str, str] | None = None, data: bool = False
    ) -> None:
        location = self.new_location()
        if data:
            import pyarrow
            from deltalake import write_deltalake

            write_deltalake(location, pyarrow.Table.from_pylist(ROWS), partition_by=["region"])
        columns = columns_of(TYPES, "region" if data else None)
        self.register(path, location, columns, properties or {})

    def identity(self, path: Path) -> str:
        return str(self.info(path)["table_id"])

    def properties(self, path: Path) -> dict[str, str]:
        return dict(self.info(path).get("properties") or {})

    def partitions(self, path: Path) -> list[Any]:
        columns = self.info(path).get("columns") or []
        return [column["name"] for column in columns if column.get("partition_index") is not None]

    def rows(self, path: Path) -> list[dict[str, Any]]:
        from deltalake import DeltaTable

        table = DeltaTable(self.info(path)["storage_location"]).to_pyarrow_table(
            engine="datafusion"
        )
        return sorted(table.to_pylist(), key=lambda row: row["id"])


def kind_of(table_type: str) -> str:
    return "view" if table_type.endswith("VIEW") else "table"
