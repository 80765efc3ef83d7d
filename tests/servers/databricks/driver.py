"""Seeds and reads a workspace with Databricks' own SDK."""

import time
import uuid
from collections.abc import Mapping
from pathlib import Path as Folder
from urllib.parse import quote

from databricks.sdk import WorkspaceClient
from databricks.sdk.errors import NotFound
from databricks.sdk.service import catalog as uc
from databricks.sdk.service.sql import StatementState
from servers.databricks.standin import DatabricksStandIn
from servers.driver import Feature, Path
from servers.unity.delta import TOKEN_ENV, DeltaDriver, kind_of
from servers.unity.store import Json

BY_SQL = {
    Feature.VIEWS,
    Feature.MOVE_VIEWS,
    Feature.CREATE_TABLE,
    Feature.CREATE_VIEW,
    Feature.RENAME_TABLE,
    Feature.FORWARD,
}


def sql_name(path: Path) -> str:
    return ".".join("`" + name.replace("`", "``") + "`" for name in path)


class DatabricksDriver(DeltaDriver):
    # Only where the fixture started one.
    server: DatabricksStandIn
    # If set, an external location for the tables, which then have no rows.
    location: str | None = None
    odd_names = ("lkc-9x", "销售订单", "a%20b", "q?x=1&y#z+", "it's`\"", "select", "n" * 200)
    invalid_name = "a b"

    def __init__(self, url: str, catalog: str, folder: Folder, token: str, warehouse: str | None):
        super().__init__(url, catalog, folder, token)
        self.warehouse = warehouse
        self.client = WorkspaceClient(host=url, token=token, auth_type="pat")
        self.features = frozenset(
            {Feature.ROWS, Feature.DROPS_OLD_SCHEMA} | (BY_SQL if warehouse else set())
        )

    def settings(self, url: str | None = None) -> dict[str, str]:
        sql = {"warehouse_id": self.warehouse} if self.warehouse else {}
        return {"type": "databricks", "url": url or str(self.url), "token_env": TOKEN_ENV, **sql}

    def new_location(self) -> str:
        return f"{self.location}/{uuid.uuid4().hex}" if self.location else super().new_location()

    def execute(self, sql: str) -> None:
        statements = self.client.statement_execution
        answer = statements.execute_statement(sql, self.warehouse, wait_timeout="50s")
        while answer.status.state in (StatementState.PENDING, StatementState.RUNNING):
            time.sleep(1)
            answer = statements.get_statement(answer.statement_id)
        assert answer.status.state == StatementState.SUCCEEDED, answer.status

    def create_schema(self, path: Path, properties: Mapping[str, str] | None = None) -> None:
        self.client.schemas.create(path[1], path[0], properties=dict(properties or {}))

    def register(
        self, path: Path, location: str, columns: list[Json], properties: Mapping[str, str]
    ) -> None:
        self.client.tables.create(
            name=path[2],
            catalog_name=path[0],
            schema_name=path[1],
            table_type=uc.TableType.EXTERNAL,
            data_source_format=uc.DataSourceFormat.DELTA,
            storage_location=location,
            columns=[uc.ColumnInfo.from_dict(column) for column in columns],
            properties=dict(properties),
        )

    def create_table(
        self, path: Path, properties: Mapping[str, str] | None = None, data: bool = False
    ) -> None:
        super().create_table(path, properties, data and not self.location)

    def create_view(self, path: Path, sql: str) -> None:
        self.execute(f"CREATE VIEW {sql_name(path)} AS {sql}")

    def grant(self, securable: str, path: Path, principal: str, *privileges: str) -> None:
        change = uc.PermissionsChange(principal=principal, add=list(map(uc.Privilege, privileges)))
        self.client.grants.update(securable, _address(path), changes=[change])

    def info(self, path: Path) -> Json:
        api = (self.client.catalogs, self.client.schemas, self.client.tables)[len(path) - 1]
        return dict(api.get(_address(path)).as_dict())

    def children(self, path: Path) -> dict[str, str] | None:
        try:
            if len(path) == 1:
                return {schema.name: "schema" for schema in self.client.schemas.list(path[0])}
            catalog, schema = path
            place = {"catalog_name": catalog, "schema_name": schema}
            tables = self.client.tables.list(**place)
            return (
                {volume.name: "volume" for volume in self.client.volumes.list(**place)}
                | {model.name: "model" for model in self.client.registered_models.list(**place)}
                | {function.name: "function" for function in self.client.functions.list(**place)}
                | {table.name: kind_of(table.table_type.value) for table in tables}
            )
        except NotFound:
            return None

    def remove_schema(self, path: Path) -> None:
        self.client.schemas.delete(_address(path), force=True)


def _address(path: Path) -> str:
    """The SDK puts a name into the URL as it is."""
    return quote(".".join(path), safe="")
