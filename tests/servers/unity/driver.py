"""Seeds and reads Unity Catalog with its own client, unitycatalog-client."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator, Mapping
from pathlib import Path as Folder
from typing import Any, TypeVar

from servers.driver import Feature, Path
from servers.unity.columns import columns_of
from servers.unity.delta import TOKEN_ENV, TYPES, DeltaDriver, kind_of
from servers.unity.metastore import BASE
from servers.unity.standin import UnityStandIn
from servers.unity.store import Json
from unitycatalog import client as uc

T = TypeVar("T")


def _place(path: Path) -> Json:
    return {"catalog_name": path[0], "schema_name": path[1], "name": path[2]}


class UnityDriver(DeltaDriver):
    # Only where the fixture started one.
    server: UnityStandIn
    features = frozenset(Feature) - {Feature.NESTED_SCHEMAS, Feature.CREATE_TABLE}
    odd_names = ("lkc-9x", "9@x", "MixedCase", "select", "_", "n" * 200)
    invalid_name = "café"

    def __init__(self, url: str, catalog: str, folder: Folder, token: str | None):
        super().__init__(url, catalog, folder, token)
        self._loop = asyncio.new_event_loop()
        self.client = self.wait(self._connect())

    async def _connect(self) -> uc.ApiClient:
        client = uc.ApiClient(uc.Configuration(host=f"{self.url}{BASE}"))
        if self.token:
            client.set_default_header("Authorization", f"Bearer {self.token}")
        return client

    def wait(self, call: Awaitable[T]) -> T:
        """The client is asynchronous."""
        return self._loop.run_until_complete(call)

    def _json(self, call: Awaitable[Any]) -> Any:
        """None for 404. The client's models predate views, so replies are read as JSON."""
        response = self.wait(call)
        body = self.wait(response.read())
        assert response.status in (200, 404), body
        return json.loads(body) if response.status == 200 else None

    def settings(self, url: str | None = None) -> dict[str, str]:
        login = {"token_env": TOKEN_ENV} if self.token else {}
        return {"type": "unity", "url": url or str(self.url), **login}

    def create_catalog(self, name: str, storage_root: str | None = None) -> None:
        catalog = uc.CreateCatalog(name=name, storage_root=storage_root)
        self.wait(uc.CatalogsApi(self.client).create_catalog(catalog))

    def remove_catalog(self, name: str) -> None:
        self.wait(uc.CatalogsApi(self.client).delete_catalog(name))

    def create_schema(self, path: Path, properties: Mapping[str, str] | None = None) -> None:
        schema = uc.CreateSchema(catalog_name=path[0], name=path[1], properties=properties)
        self.wait(uc.SchemasApi(self.client).create_schema(schema))

    def register(
        self, path: Path, location: str, columns: list[Json], properties: Mapping[str, str]
    ) -> None:
        table = uc.CreateTable(
            **_place(path),
            table_type="EXTERNAL",
            data_source_format="DELTA",
            storage_location=location,
            columns=columns,
            properties=properties,
        )
        self.wait(uc.TablesApi(self.client).create_table(table))

    def create_view(self, path: Path, sql: str, reads: tuple[Path, ...] = ()) -> None:
        """`reads` are the dependencies to record."""
        names = [{"table": {"table_full_name": ".".join(each)}} for each in reads]
        body = _place(path) | {"table_type": "VIEW", "columns": columns_of(TYPES)}
        body |= {"view_definition": sql, "view_dependencies": {"dependencies": names}}
        headers = {"Content-Type": "application/json", **self.client.default_headers}
        url = f"{self.url}{BASE}/tables"
        response = self.wait(self.client.call_api("POST", url, headers, body))
        reply = self.wait(response.read())
        assert response.status == 200, reply

    def create_volume(self, path: Path, location: str | None = None) -> str:
        """Managed unless it has a location. Returns where its files are."""
        volume = uc.CreateVolumeRequestContent(
            **_place(path),
            volume_type="EXTERNAL" if location else "MANAGED",
            storage_location=location,
        )
        return str(self.wait(uc.VolumesApi(self.client).create_volume(volume)).storage_location)

    def create_model(self, path: Path, versions: int = 0) -> None:
        model = uc.CreateRegisteredModel(**_place(path))
        self.wait(uc.RegisteredModelsApi(self.client).create_registered_model(model))
        for number in range(1, versions + 1):
            version = uc.CreateModelVersion(
                catalog_name=path[0], schema_name=path[1], model_name=path[2], source=f"run{number}"
            )
            self.wait(uc.ModelVersionsApi(self.client).create_model_version(version))

    def create_function(self, path: Path, sql: str) -> None:
        """Of one parameter, x."""
        function = uc.CreateFunction(
            **_place(path),
            input_params={"parameters": columns_of({"x": "integer"})},
            data_type="INT",
            full_data_type="int",
            routine_body="SQL",
            routine_definition=sql,
            parameter_style="S",
            is_deterministic=True,
            sql_data_access="NO_SQL",
            is_null_call=False,
            security_type="DEFINER",
            specific_name=path[2],
        )
        request = uc.CreateFunctionRequest(function_info=function)
        self.wait(uc.FunctionsApi(self.client).create_function(request))

    def grant(self, securable: str, path: Path, principal: str, *privileges: str) -> None:
        change = uc.PermissionsChange(principal=principal, add=privileges, remove=[])
        changes = uc.UpdatePermissions(changes=[change])
        self.wait(
            uc.GrantsApi(self.client).update(uc.SecurableType(securable), ".".join(path), changes)
        )

    def _read(self, path: Path) -> Json | None:
        get = (
            uc.CatalogsApi(self.client).get_catalog_without_preload_content,
            uc.SchemasApi(self.client).get_schema_without_preload_content,
            uc.TablesApi(self.client).get_table_without_preload_content,
        )[len(path) - 1]
        found: Json | None = self._json(get(".".join(path)))
        return found

    def info(self, path: Path) -> Json:
        found = self._read(path)
        assert found, f"no {path}"
        return found

    def _all(self, call: Callable[..., Awaitable[Any]], key: str, path: Path) -> Iterator[Json]:
        place, token = dict(zip(("catalog_name", "schema_name"), path, strict=False)), None
        while True:
            page = self._json(call(**place, page_token=token))
            yield from page[key]
            if not (token := page["next_page_token"]):
                return

    def children(self, path: Path) -> dict[str, str] | None:
        if len(path) > 2 or self._read(path) is None:
            return None
        if len(path) == 1:
            schemas = uc.SchemasApi(self.client).list_schemas_without_preload_content
            return {schema["name"]: "schema" for schema in self._all(schemas, "schemas", path)}
        found = {}
        for kind, api, key in (
            ("volume", uc.VolumesApi, "volumes"),
            ("model", uc.RegisteredModelsApi, "registered_models"),
            ("function", uc.FunctionsApi, "functions"),
            (None, uc.TablesApi, "tables"),
        ):
            call = getattr(api(self.client), f"list_{key}_without_preload_content")
            for item in self._all(call, key, path):
                found[item["name"]] = kind or kind_of(item["table_type"])
        return found

    def remove_schema(self, path: Path) -> None:
        self.wait(uc.SchemasApi(self.client).delete_schema(".".join(path), force=True))

    def disconnect(self) -> None:
        self.wait(self.client.close())
        self._loop.close()
