"""What is peculiar to Gravitino: its kinds of catalog, its logins, and its traps."""

import re
import signal
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
from e2e.harness import Lakewalk
from servers.gravitino.driver import GravitinoDriver
from servers.proxy import Proxy
from servers.web import Reply, WebServer

Start = Callable[..., GravitinoDriver]
Connect = Callable[..., Proxy]
SALES, REVENUE = ("ice", "sales"), ("ice", "revenue")
ID = [{"name": "id", "type": "long"}]


@pytest.fixture
def connect(lw: Lakewalk, proxy_for: Callable[..., Proxy]) -> Iterator[Connect]:
    """Connects through a proxy, and checks in the end that nothing was forced."""
    proxies: list[Proxy] = []

    def start(lake: GravitinoDriver, **settings: str) -> Proxy:
        proxies.append(proxy_for(lake))
        lw.connect(lake, proxies[-1], **settings)
        return proxies[-1]

    yield start
    assert not [r for proxy in proxies for r in proxy.seen(r"[?&](purge|cascade|force)")]


@pytest.fixture
def lake(gravitino_lake: GravitinoDriver) -> GravitinoDriver:
    return gravitino_lake


@pytest.fixture
def proxy(lake: GravitinoDriver, connect: Connect) -> Proxy:
    return connect(lake)


@pytest.fixture
def guarded(start_gravitino: Start) -> GravitinoDriver:
    """Authorization is on, and the user bob has no grants."""
    lake = start_gravitino(authorization=True)
    lake.call("POST", "users", body={"name": "bob"})
    return lake


def add_catalog(
    lake: GravitinoDriver, name: str, provider: str, type: str = "relational", **properties: str
) -> tuple[str, str]:
    """Returns its schema `s`."""
    catalog = {"name": name, "type": type, "provider": provider, "properties": properties}
    lake.call("POST", "catalogs", body=catalog)
    lake.call("POST", "catalogs", name, "schemas", body={"name": "s"})
    return name, "s"


def add(lake: GravitinoDriver, plural: str, path: tuple[str, ...], **body: Any) -> Any:
    return lake.call_in("POST", path[:-1], plural, body={"name": path[-1], **body})


def names(lake: GravitinoDriver, plural: str, schema: tuple[str, ...]) -> list[str]:
    return sorted(item["name"] for item in lake.call_in("GET", schema, plural)["identifiers"])


def tag(lake: GravitinoDriver, kind: str, full_name: str, name: str) -> None:
    lake.call("POST", "tags", body={"name": name})
    lake.call("POST", "objects", kind, full_name, "tags", body={"tagsToAdd": [name]})


def tags(lake: GravitinoDriver, kind: str, full_name: str) -> list[str]:
    return sorted(lake.call("GET", "objects", kind, full_name, "tags")["names"])


def give(lake: GravitinoDriver, kind: str, full_name: str, name: str, type: str = "USER") -> None:
    lake.call("PUT", "owners", kind, full_name, body={"name": name, "type": type})


def owner(lake: GravitinoDriver, kind: str, full_name: str) -> dict[str, str]:
    if kind == "schema":
        # After a listing, only an update makes the server show a group as the owner.
        nothing = {"updates": [{"@type": "removeProperty", "property": "absent"}]}
        lake.call_in("PUT", tuple(full_name.split(".")), body=nothing)
    return dict(lake.call("GET", "owners", kind, full_name)["owner"])


def grant(lake: GravitinoDriver, role: str, grants: dict[str, str]) -> None:
    """Gives bob a role. A key is a full name, and its value the privileges on it."""
    objects = [
        {
            "type": ("catalog", "schema", "table")[name.count(".")],
            "fullName": name,
            "privileges": [{"name": word, "condition": "ALLOW"} for word in words.split()],
        }
        for name, words in grants.items()
    ]
    lake.call("POST", "roles", body={"name": role, "securableObjects": objects})
    lake.call("PUT", "permissions", "users", "bob", "grant", body={"roleNames": [role]})


def fill_sales(lake: GravitinoDriver) -> None:
    lake.create_schema(SALES, {"team": "orders"})
    for name in ("items", "orders"):
        lake.create_table((*SALES, name))


def show(lw: Lakewalk, name: str) -> dict[str, Any]:
    return lw.json("show", name)[0]


def rename(lw: Lakewalk, name: str, new: str, *more: str, code: int = 0) -> str:
    result = lw.run("rename", name, new, "--yes", *more, code=code)
    return re.sub(r"\s+", " ", result.out + result.err)


# Browsing


def test_each_catalog_is_asked_only_for_its_own_kinds(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy
) -> None:
    fill_sales(lake)
    lake.create_schema((*SALES, "eu"))
    lake.create_view((*SALES, "eu", "v"), "SELECT 1")
    lake.create_schema(("files", "s"))
    lake.create_schema(("ml", "s"))
    add(lake, "filesets", ("files", "s", "logs"))
    add(lake, "models", ("ml", "s", "churn"))
    lake.create_function(("ml", "s", "one"))
    add(lake, "topics", (*add_catalog(lake, "bus", "kafka", "messaging"), "clicks"))
    add(lake, "tables", (*add_catalog(lake, "db", "jdbc-mysql"), "users"), columns=ID)

    found = {line["full_name"]: line["kind"] for line in lw.json("ls", "-R")}

    assert {name: kind for name, kind in found.items() if name.count(".") > 1} == {
        "ice.sales.items": "table",
        "ice.sales.orders": "table",
        "ice.sales.eu": "schema",
        "ice.sales.eu.v": "view",
        "files.s.logs": "volume",
        "ml.s.churn": "model",
        "ml.s.one": "function",
        "bus.s.clicks": "topic",
        "db.s.users": "table",
    }
    assert {request.status for request in proxy.requests} == {200}


def test_a_table_shows_nested_types_partitions_and_tags(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy
) -> None:
    lake.create_schema(SALES)
    mails = {"type": "list", "elementType": "string", "containsNull": True}
    columns = [
        {"name": "id", "type": "long", "nullable": False, "comment": "key"},
        {
            "name": "buyer",
            "type": {"type": "struct", "fields": [{"name": "e-mail", "type": mails}]},
        },
        {"name": "attrs", "type": {"type": "map", "keyType": "string", "valueType": "double"}},
        {"name": "place", "type": {"type": "external", "catalogString": "geometry"}},
        {"name": "either", "type": {"type": "union", "types": ["long", "string"]}},
    ]
    bucket = {"strategy": "bucket", "numBuckets": 4, "fieldNames": [["id"]]}
    add(lake, "tables", (*SALES, "t"), columns=columns, partitioning=[bucket])
    tag(lake, "schema", "ice.sales", "gold")
    tag(lake, "table", "ice.sales.t", "pii")

    table = show(lw, "ice.sales.t")

    assert [field["type"] for field in table["fields"]] == [
        "long",
        "struct<`e-mail`:array<string>>",
        "map<string,double>",
        "geometry",
        "union<long,string>",
    ]
    assert [field["name"] for field in table["fields"] if field.get("partition")] == ["id"]
    assert table["format"] == "iceberg"
    assert table["tags"] == {"gold": "inherited", "pii": ""}
    assert table["metadata_location"].endswith(".metadata.json")


def test_files_of_a_volume(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy, tmp_path: Path
) -> None:
    (tmp_path / "day 1+%20").mkdir()
    (tmp_path / "day 1+%20" / "订单.csv").write_text("12345")
    lake.create_schema(("files", "s"))
    add(lake, "filesets", ("files", "s", "v"), type="external", storageLocation=tmp_path.as_uri())

    assert lw.names("/Volumes/files/s/v") == ["day 1+%20"]
    assert lw.names("/Volumes/files/s/v/day 1+%20") == ["订单.csv"]
    assert show(lw, "/Volumes/files/s/v/day 1+%20/订单.csv")["size"] == 5
    lw.run("ls", "/Volumes/files/s/v/nope/deeper", code=1)


def test_version_zero_is_not_mistaken_for_the_newest(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy
) -> None:
    lake.create_schema(("ml", "s"))
    add(lake, "models", ("ml", "s", "m"))
    for version in (
        {"uri": "s3://models/0", "aliases": ["old"]},
        {"uris": {"main": "s3://models/1"}, "aliases": ["live"]},
    ):
        lake.call_in("POST", ("ml", "s"), "models", "m", "versions", body=version)

    first, live = show(lw, "models:/ml.s.m/0"), show(lw, "models:/ml.s.m@live")

    assert (first["location"], first["aliases"]) == ("s3://models/0", ["old"])
    assert (live["name"], live["location"]) == ("1", "s3://models/1")


def test_the_separator_in_a_name_addresses_no_nested_schema(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy
) -> None:
    lake.create_schema((*SALES, "eu"))
    rename(lw, "ice.`sales:eu`", "europe", code=1)
    assert not proxy.writes


def test_catalogs_are_listed_although_one_cannot_load(lw: Lakewalk, proxy: Proxy) -> None:
    fault = {"code": 1002, "type": "RuntimeException", "message": "no such provider"}
    proxy.fail(r"catalogs\?details", 500, fault, times=None)
    assert lw.names("demo") == ["files", "ice", "ml"]


def test_a_view_that_gravitino_cannot_load_is_not_gone(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy
) -> None:
    schema = add_catalog(lake, "hive", "hive")
    add(lake, "tables", (*schema, "t"), columns=ID)
    add(lake, "views", (*schema, "v"), columns=ID, representations=[])
    refusal = {"code": 1006, "message": "unsupported view dialect 'trino'"}
    proxy.fail(r"/views/", 405, refusal, times=None)

    refs = lw.json("refs", "hive.s.t", code=(0, 4))
    assert [ref for ref in refs if ref["kind"] == "unchecked" and "trino" in str(ref)]
    assert "trino" in lw.run("show", "hive.s.v", code=3).err
    lw.run("show", "hive.s.w", code=1)


def test_a_disabled_catalog_says_so(lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy) -> None:
    lake.call("PATCH", "catalogs", "ml", body={"inUse": False})
    assert "not in use" in lw.run("ls", "ml", code=(3, 4)).err
    assert "disabled" in rename(lw, "ml", "ml2", code=2)


def test_a_senseless_reply_is_no_empty_list(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy
) -> None:
    fill_sales(lake)
    proxy.rewrite(r"GET .*/tables$", lambda reply: reply.pop("identifiers"))
    lw.run("ls", "ice.sales", code=(3, 4))
    lw.run("rename", "ice.sales", "revenue", "--yes", code=(2, 3, 4))
    assert not proxy.writes


def test_an_old_server_is_not_asked_for_what_it_lacks(
    lw: Lakewalk, start_gravitino: Start, connect: Connect
) -> None:
    lake = start_gravitino(version="1.0.1")
    fill_sales(lake)
    proxy = connect(lake)
    proxy.answer(r"GET /configs", Reply(404))
    assert lw.names("ice.sales") == ["items", "orders"]
    assert not proxy.seen(r"/views|/functions|parentSchema")


def test_storage_keys_stay_off_the_screen(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy
) -> None:
    secrets = {"s3-secret-access-key": "hunter2", "uri": "jdbc:mysql://db?password=hunter2"}
    add_catalog(lake, "db", "jdbc-mysql", region="eu", **secrets)
    assert show(lw, "db")["properties"]["region"] == "eu"
    assert "hunter2" not in lw.run("show", "db").out + lw.run("export", "db").out


# Logging in


@pytest.mark.parametrize("ending", ["", "/api/", "/ui/metalakes"])
def test_a_bare_url_is_detected(lw: Lakewalk, lake: GravitinoDriver, ending: str) -> None:
    assert lw.names("demo", "-c", f"{lake.url}{ending}") == ["files", "ice", "ml"]


def test_a_bearer_token(lw: Lakewalk, start_gravitino: Start, connect: Connect) -> None:
    connect(start_gravitino(tokens={"good-token": "anonymous"}))
    assert lw.names("demo") == ["files", "ice", "ml"]
    refused = lw.run("ls", "demo", "--verbose", env={"GRAVITINO_TOKEN": "stale-token"}, code=3)
    assert "stale-token" not in refused.err


def test_an_oauth_client(lw: Lakewalk, start_gravitino: Start) -> None:
    lake = start_gravitino(tokens={"issued": "anonymous"})
    with WebServer(lambda _: Reply(body=b'{"access_token": "issued"}')) as issuer:
        client = {"client_id": "ops", "client_secret_env": "SECRET", "token_url": issuer.url}
        lw.add_connection("g", type="gravitino", url=lake.url, **client)
        lw.env["SECRET"] = "client-secret"
        assert lw.names("demo", "-c", "g") == ["files", "ice", "ml"]
    assert issuer.requests[0].form["client_secret"] == "client-secret"


def test_the_login_does_not_go_to_a_service_on_another_host(
    lw: Lakewalk, lake: GravitinoDriver, connect: Connect, proxy_for: Callable[..., Proxy]
) -> None:
    fill_sales(lake)
    service = proxy_for(lake)
    connect(lake, iceberg_url=f"http://localhost:{service.port}/iceberg")
    show(lw, "ice.sales.orders")
    assert {request.headers["Authorization"] for request in service.requests} == {None}


@pytest.mark.parametrize("status", [401, 419])
def test_a_token_that_expires_in_mid_rename_is_renewed(
    lw: Lakewalk, start_gravitino: Start, connect: Connect, status: int
) -> None:
    lake = start_gravitino(tokens={"token-1": "anonymous", "token-2": "anonymous"})
    fill_sales(lake)
    command = "echo >> asked && echo token-$(grep -c '' asked)"
    proxy = connect(lake, token_env="", token_command=command)
    proxy.fail(r"PUT .*/tables/", status)
    rename(lw, "ice.sales", "revenue")
    assert names(lake, "tables", REVENUE) == ["items", "orders"]
    assert (lw.cwd / "asked").read_text() == "\n\n"


def test_owner_and_grants(lw: Lakewalk, guarded: GravitinoDriver, connect: Connect) -> None:
    fill_sales(guarded)
    uses = {"ice": "USE_CATALOG", "ice.sales": "USE_SCHEMA"}
    grant(guarded, "writer", {**uses, "ice.sales.orders": "SELECT_TABLE MODIFY_TABLE"})
    connect(guarded, user="bob")

    table = show(lw, "ice.sales.orders")

    assert table["owner"] == "admin"
    assert table["grants"] == {"writer": "MODIFY_TABLE, SELECT_TABLE"}
    assert lw.names("ice.sales") == ["orders"]
    # To bob, a free name answers 403.
    rename(lw, "ice.sales.orders", "orders2")
    assert names(guarded, "tables", SALES) == ["items", "orders2"]


# Creating and dropping


def test_creating_every_kind(lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy) -> None:
    lw.run("create", "catalog", "bus", "--type", "messaging")
    for catalog in ("ice", "files", "ml", "bus"):
        lw.run("create", "schema", f"{catalog}.s")
    lw.run(
        "create", "table", "ice.s.t", "id:bigint", "m:map<string,array<int>>", "--partition", "id"
    )
    lw.run("create", "function", "ice.s.f", "--sql", "1", "--property", "returns=int")
    lw.run("create", "volume", "files.s.v")
    lw.run("create", "topic", "bus.s.clicks")
    lw.run("create", "model", "ml.s.m")
    lw.run("create", "version", "ml.s.m", "--location", "s3://m/0", "--alias", "live")

    table = lake.call_in("GET", ("ice", "s"), "tables", "t")["table"]
    assert table["columns"][0]["type"] == "long"
    assert table["columns"][1]["type"]["valueType"]["elementType"] == "integer"
    assert table["partitioning"] == [{"strategy": "identity", "fieldName": ["id"]}]
    assert names(lake, "functions", ("ice", "s")) == ["f"]
    assert names(lake, "filesets", ("files", "s")) == ["v"]
    assert names(lake, "topics", ("bus", "s")) == ["clicks"]
    live = lake.call_in("GET", ("ml", "s"), "models", "m", "aliases", "live")["modelVersion"]
    assert (live["version"], live["uri"]) == (0, "s3://m/0")
    assert "cannot hold a model" in lw.run("create", "model", "ice.s.m", code=2).err


@pytest.mark.parametrize(
    ("provider", "properties", "deletes"),
    [
        ("hive", {"table-type": "EXTERNAL_TABLE"}, False),
        ("hive", {"table-type": "MANAGED_TABLE"}, True),
        ("jdbc-postgresql", {}, True),
        ("lakehouse-generic", {"format": "delta", "external": "true", "location": "/d"}, False),
        ("lakehouse-generic", {"format": "lance", "location": "/d"}, True),
        ("something-new", {}, True),
    ],
)
def test_a_drop_says_whether_data_goes(
    lw: Lakewalk,
    lake: GravitinoDriver,
    proxy: Proxy,
    provider: str,
    properties: dict[str, str],
    deletes: bool,
) -> None:
    schema = add_catalog(lake, "c", provider)
    add(lake, "tables", (*schema, "t"), columns=ID, properties=properties)
    assert lw.json("drop", "c.s.t", "--yes")[0]["deletes_data"] is deletes
    assert names(lake, "tables", schema) == []


def test_a_drop_spares_the_folder_of_a_renamed_volume(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy
) -> None:
    lake.create_schema(("files", "s"))
    location = add(lake, "filesets", ("files", "s", "logs"))["fileset"]["storageLocation"]
    add(lake, "filesets", ("files", "s", "logs_old"))
    file = Path(location.removeprefix("file:"), "a.txt")
    file.touch()
    assert "same folder" in rename(lw, "files.s.logs", "archive")
    add(lake, "filesets", ("files", "s", "logs"))

    assert "files.s.archive" in lw.run("drop", "files.s.logs", "--yes", code=2).err
    assert lw.json("drop", "files.s.logs_old", "--yes")[0]["deletes_data"]
    assert file.exists()


def test_a_schema_that_holds_only_a_function_is_not_empty(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy
) -> None:
    lake.create_schema(SALES)
    lake.create_function((*SALES, "one"))
    lw.run("drop", "ice.sales", "--yes", code=2)
    assert not proxy.writes


def test_a_disabled_catalog_is_not_called_empty(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy
) -> None:
    lake.call("PATCH", "catalogs", "ml", body={"inUse": False})
    result = lw.run("drop", "ml", "--yes")
    assert "may not be empty" in result.out + result.err


def test_a_catalog_is_disabled_for_its_drop_and_enabled_if_that_fails(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy
) -> None:
    proxy.fail(r"DELETE", 409, {"code": 1005, "message": "it has schemas"})
    lw.run("drop", "ml", "--yes", code=2)
    assert lake.call("GET", "catalogs", "ml")["catalog"]["properties"]["in-use"] == "true"
    lw.run("drop", "ml", "--yes")
    assert lake.client.list_catalogs() == ["files", "ice"]


# Renaming


def test_the_servers_own_renames(lw: Lakewalk, guarded: GravitinoDriver, connect: Connect) -> None:
    fill_sales(guarded)
    guarded.create_view((*SALES, "v"), "SELECT 1")
    guarded.create_schema(("ml", "s"))
    add(guarded, "models", ("ml", "s", "m"))
    proxy = connect(guarded)

    rename(lw, "ice.sales.items", "Items")
    rename(lw, "ice.sales.v", "w")
    rename(lw, "ml.s.m", "n")
    rename(lw, "ice", "lake-1")
    rename(lw, "demo", "prod")

    assert [request.method for request in proxy.writes] == ["PUT"] * 5
    guarded.metalake = "prod"
    assert names(guarded, "tables", ("lake-1", "sales")) == ["Items", "orders"]
    assert names(guarded, "views", ("lake-1", "sales")) == ["w"]
    assert names(guarded, "models", ("ml", "s")) == ["n"]


def test_names_follow_the_rules_of_their_level_and_provider(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy
) -> None:
    fill_sales(lake)
    lake.create_view((*SALES, "v"), "SELECT 1")
    lake.create_schema(("ml", "s"))
    add(lake, "models", ("ml", "s", "m"))
    lake.create_schema(("files", "s"))
    add(lake, "filesets", ("files", "s", "v"))
    add_catalog(lake, "hive", "hive")
    add_catalog(lake, "db", "jdbc-mysql")
    for name, new in (
        ("demo", "a-b"),
        ("ice", "System"),
        ("ice.sales", "a:b"),
        ("ice.sales", "x" * 65),
        ("ice.sales.items", "订单"),
        ("ice.sales.items", "v"),
        ("files.s.v", "a/b"),
        # The server would take this one.
        ("ml.s.m", "a b"),
        ("hive.s", "S"),
        ("db.s", "sys"),
    ):
        rename(lw, name, new, code=2)
    assert not proxy.writes


def test_a_catalog_in_memory_is_not_emptied_by_a_rename(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy
) -> None:
    add_catalog(lake, "mem", "lakehouse-iceberg", warehouse="/w", **{"catalog-backend": "memory"})
    assert "in memory" in rename(lw, "mem", "mem2", code=2)
    assert "in memory" in rename(lw, "demo", "prod", code=2)
    assert not proxy.writes


def test_a_schema_rename_carries_everything_and_can_be_undone(
    lw: Lakewalk, guarded: GravitinoDriver, connect: Connect, tmp_path: Path
) -> None:
    lake = guarded
    fill_sales(lake)
    lake.create_schema((*SALES, "eu"), {"location": tmp_path.as_uri()})
    lake.create_table((*SALES, "eu", "vat"))
    lake.create_view((*SALES, "v"), "SELECT id FROM orders")
    lake.create_function((*SALES, "one"), "40 + 2")
    tag(lake, "catalog", "ice", "lake")
    tag(lake, "schema", "ice.sales", "gold")
    tag(lake, "table", "ice.sales.orders", "pii")
    lake.call("POST", "groups", body={"name": "finance"})
    give(lake, "schema", "ice.sales", "finance", "GROUP")
    give(lake, "function", "ice.sales.one", "bob")
    grant(lake, "reader", {"ice.sales": "USE_SCHEMA"})

    def state(schema: tuple[str, str]) -> list[Any]:
        name = ".".join(schema)
        return [
            lake.children(schema),
            lake.properties(schema),
            [lake.identity((*schema, *rest)) for rest in (["orders"], ["v"], ["eu", "vat"])],
            lake.call_in("GET", schema, "functions", "one")["function"]["definitions"],
            lake.call_in("GET", (*schema, "eu"))["schema"]["properties"],
            tags(lake, "table", f"{name}.orders"),
            owner(lake, "schema", name),
            owner(lake, "function", f"{name}.one"),
        ]

    before = state(SALES)
    proxy = connect(lake)
    assert lw.names("ice") == ["sales"]

    assert "grants of role reader" in rename(lw, "ice.sales", "revenue")

    assert {request.status for request in proxy.seen(r"PUT .*/tables/[^/]*$")} == {400}
    assert state(REVENUE) == before
    assert lake.children(SALES) is None
    assert lake.call_in("GET", REVENUE)["schema"]["properties"]["location"].endswith("/revenue")
    assert len(lake.call("GET", "tags", "lake", "objects")["metadataObjects"]) == 1

    lw.run("undo", "--yes")

    assert state(SALES) == before
    assert lake.children(REVENUE) is None


def test_a_move_that_answers_200_and_does_nothing_is_a_failure(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy
) -> None:
    fill_sales(lake)
    proxy.fail(r"PUT .*/tables/orders", 200, {"code": 0, "table": {"name": "orders"}}, times=None)
    assert "orders" in rename(lw, "ice.sales", "revenue", code=4)
    assert "orders" in names(lake, "tables", SALES)
    assert not proxy.seen(r"DELETE")


@pytest.mark.parametrize(
    ("provider", "type", "plural", "body"),
    [
        ("lakehouse-paimon", "relational", "tables", {"columns": ID}),
        ("jdbc-mysql", "relational", "tables", {"columns": ID}),
        ("glue", "relational", "tables", {"columns": ID}),
        ("something-new", "relational", "tables", {"columns": ID}),
        (
            "lakehouse-generic",
            "relational",
            "tables",
            {"columns": ID, "properties": {"location": "/d"}},
        ),
        ("hive", "relational", "views", {"columns": ID, "representations": []}),
        ("fileset", "fileset", "filesets", {}),
        ("model", "model", "models", {}),
    ],
)
def test_one_object_that_cannot_move_refuses_the_whole_rename(
    lw: Lakewalk,
    lake: GravitinoDriver,
    proxy: Proxy,
    tmp_path: Path,
    provider: str,
    type: str,
    plural: str,
    body: dict[str, Any],
) -> None:
    schema = add_catalog(lake, "c", provider, type, location=tmp_path.as_uri())
    add(lake, plural, (*schema, "stuck"), **body)
    assert "'c.s.stuck' cannot move" in rename(lw, "c.s", "t", code=2)
    assert not proxy.writes


def test_a_table_made_elsewhere_needs_a_legal_name_to_move(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy
) -> None:
    fill_sales(lake)
    lake.create_foreign_table((*SALES, "a b"))
    assert show(lw, "ice.sales.`a b`")["fields"] == ID
    assert "rename it first" in rename(lw, "ice.sales", "revenue", code=2)
    assert "rename" in lw.run("drop", "ice.sales.`a b`", "--yes", code=2).err
    assert not proxy.writes

    assert "cannot be undone" in rename(lw, "ice.sales.`a b`", "abc")
    rename(lw, "ice.sales", "revenue")
    assert names(lake, "tables", REVENUE) == ["abc", "items", "orders"]


def test_a_parent_that_only_its_child_made_is_renamed_too(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy
) -> None:
    lake.create_schema((*SALES, "eu"))
    lake.create_table((*SALES, "eu", "vat"))
    rename(lw, "ice.sales", "revenue")
    assert lake.children(("ice",)) == {"revenue": "schema"}
    assert lake.children((*REVENUE, "eu")) == {"vat": "table"}
    lw.run("undo", "--yes")
    assert lake.children(("ice",)) == {"sales": "schema"}


def test_topics_keep_their_names(lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy) -> None:
    add(lake, "topics", (*add_catalog(lake, "bus", "kafka", "messaging"), "clicks"))
    rename(lw, "bus.s.clicks", "taps", code=2)
    rename(lw, "bus.s", "t", code=2)
    assert not proxy.writes


def test_a_version_that_ignores_moves_is_refused(
    lw: Lakewalk, start_gravitino: Start, connect: Connect
) -> None:
    lake = start_gravitino(version="1.1.0")
    fill_sales(lake)
    proxy = connect(lake)
    assert "this version of Gravitino" in rename(lw, "ice.sales", "revenue", code=2)
    assert not proxy.writes


def test_views_need_the_iceberg_service(
    lw: Lakewalk, lake: GravitinoDriver, connect: Connect
) -> None:
    fill_sales(lake)
    lake.create_view((*SALES, "v"), "SELECT 1")
    lake.iceberg_url = None
    proxy = connect(lake)
    assert "set iceberg_url" in rename(lw, "ice.sales", "revenue", code=2)
    assert not proxy.writes


def test_a_service_for_a_lookalike_catalog_is_not_written_to(
    lw: Lakewalk, lake: GravitinoDriver, start_gravitino: Start, connect: Connect
) -> None:
    twin = start_gravitino()
    for each in (lake, twin):
        each.create_schema(SALES)
        each.create_view((*SALES, "v"), "SELECT 1")
    twin.create_schema(REVENUE)
    connect(lake, iceberg_url=twin.iceberg_url)
    assert "does not serve catalog 'ice'" in rename(lw, "ice.sales", "revenue", code=2)
    assert twin.children(SALES) == lake.children(SALES) == {"v": "view"}


def test_what_is_added_during_a_rename_is_not_lost(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy
) -> None:
    fill_sales(lake)

    def meddle(request: Any, forward: Any) -> Any:
        lake.create_function((*SALES, "late"))
        tag(lake, "schema", "ice.sales", "late")
        return forward(request)

    proxy.on(r"PUT .*/tables/", meddle, times=1)
    rename(lw, "ice.sales", "revenue")
    assert names(lake, "functions", REVENUE) == ["late"]
    assert tags(lake, "schema", "ice.revenue") == ["late"]


def test_a_hidden_table_survives(lw: Lakewalk, guarded: GravitinoDriver, connect: Connect) -> None:
    fill_sales(guarded)
    guarded.create_table((*SALES, "hidden"))
    grant(
        guarded,
        "mover",
        {
            "ice": "USE_CATALOG CREATE_SCHEMA",
            "ice.sales": "USE_SCHEMA",
            "ice.sales.items": "MODIFY_TABLE",
            "ice.sales.orders": "MODIFY_TABLE",
        },
    )
    proxy = connect(guarded, user="bob")

    said = rename(lw, "ice.sales", "revenue")

    assert "2 visible" in said
    assert "you will own the new one" in said
    assert lw.names("ice.revenue") == ["items", "orders"]
    assert names(guarded, "tables", SALES) == ["hidden"]
    assert not proxy.seen(r"DELETE")


def test_an_emptied_hive_schema_stays(lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy) -> None:
    add(lake, "tables", (*add_catalog(lake, "hive", "hive"), "t"), columns=ID)
    assert "would delete its folder" in rename(lw, "hive.s", "u")
    assert names(lake, "tables", ("hive", "u")) == ["t"]
    assert not proxy.seen(r"DELETE")


@pytest.mark.parametrize(
    ("provider", "stays"), [("glue", True), ("jdbc-mysql", True), ("jdbc-postgresql", False)]
)
def test_a_schema_that_may_hold_more_than_gravitino_shows_stays(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy, provider: str, stays: bool
) -> None:
    add_catalog(lake, "c", provider)
    assert ("would also delete" in rename(lw, "c.s", "u")) == stays
    assert bool(proxy.seen(r"DELETE")) != stays
    result = lw.run("drop", "c.u", "--yes")
    assert ("also deletes" in result.out + result.err) == stays


@pytest.mark.parametrize(
    ("provider", "old", "new"),
    [
        ("lakehouse-iceberg", "s3://locked/sales.db", "s3://locked/sales.db"),
        ("lakehouse-iceberg", "s3://lake/sales.db", "s3://lake/revenue"),
        ("glue", "s3://locked/sales.db", "s3://locked/sales.db"),
        ("hive", "s3://locked/sales.db", "s3://locked/revenue.db"),
    ],
)
def test_a_renamed_schema_stays_in_its_own_storage(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy, provider: str, old: str, new: str
) -> None:
    add_catalog(lake, "c", provider, warehouse="s3://lake")
    lake.create_schema(("c", "sales"), {"location": old})
    rename(lw, "c.sales", "revenue")
    assert lake.call_in("GET", ("c", "revenue"))["schema"]["properties"]["location"] == new


@pytest.mark.parametrize("provider", ["hive", "lakehouse-paimon"])
def test_views_are_made_in_a_dialect_that_the_provider_takes(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy, provider: str
) -> None:
    schema = add_catalog(lake, "c", provider)
    add(lake, "tables", (*schema, "t"), columns=ID)
    rename(lw, "c.s.t", "u", "--forward")
    lw.run("create", "view", "c.s.v", "id:long", "--sql", "SELECT 1")
    assert names(lake, "views", schema) == ["t", "v"]


def test_forwarding_views(lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy) -> None:
    fill_sales(lake)
    rename(lw, "ice.sales", "revenue", "--forward")
    view = lake.call_in("GET", SALES, "views", "orders")["view"]
    assert view["representations"][0]["sql"] == "SELECT * FROM revenue.orders"
    assert [column["name"] for column in view["columns"]] == ["id", "region"]
    lw.run("retire", "ice.sales", "--yes")
    assert lake.children(SALES) is None
    assert names(lake, "tables", REVENUE) == ["items", "orders"]


def test_forwarding_is_refused_where_there_are_no_views(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy
) -> None:
    add(lake, "tables", (*add_catalog(lake, "db", "jdbc-mysql"), "t"), columns=ID)
    rename(lw, "db.s.t", "u", "--forward", code=2)
    assert not proxy.writes


# Publishing

SOURCE, PUBLISHED = ("ice", "lkc", "orders"), ("ice", "finance", "orders")


def integrate(lw: Lakewalk, source: str, catalog: str, code: int = 0) -> str:
    places = ["--from", source, "--to", f"lake:{catalog}", "--namespace", "finance"]
    return str(lw.run("integration", "add", "cluster", *places, code=code))


@pytest.fixture
def published(lw: Lakewalk, guarded: GravitinoDriver, connect: Connect) -> Proxy:
    """ice.finance.orders has a tag, an owner and grants, and is behind its source."""
    guarded.create_schema(SOURCE[:2])
    guarded.create_foreign_table(SOURCE)
    proxy = connect(guarded)
    integrate(lw, "lake:ice.lkc", "ice")
    tag(guarded, "table", "ice.finance.orders", "pii")
    give(guarded, "table", "ice.finance.orders", "bob")
    grant(guarded, "reader", {"ice.finance.orders": "SELECT_TABLE"})
    guarded.commit(SOURCE)
    proxy.requests.clear()
    return proxy


def assert_governed(lw: Lakewalk) -> None:
    table = show(lw, "ice.finance.orders")
    assert (table["tags"], table["owner"]) == ({"pii": ""}, "bob")
    assert table["grants"] == {"reader": "SELECT_TABLE"}


def test_a_refresh_follows_a_commit_and_keeps_tags_owner_and_grants(
    lw: Lakewalk, guarded: GravitinoDriver, published: Proxy
) -> None:
    file = guarded.commit(SOURCE)
    lw.run("integration", "sync")
    assert show(lw, "ice.finance.orders")["metadata_location"] == file
    assert_governed(lw)
    published.requests.clear()
    lw.run("integration", "sync")
    assert not published.writes


@pytest.mark.parametrize("fault", ["refusal", "lost reply", "interrupt"])
def test_a_troubled_refresh_leaves_no_table_missing(
    lw: Lakewalk, published: Proxy, fault: str
) -> None:
    def interrupt(request: Any, forward: Any) -> Any:
        running.signal(signal.SIGINT)
        return forward(request)

    if fault == "refusal":
        published.fail("/register", 400)
    elif fault == "lost reply":
        published.cut("DELETE", after=True)
    else:
        published.on("DELETE", interrupt)
    running = lw.start("integration", "sync")
    running.wait(code=None)
    assert published.seen("DELETE")
    assert_governed(lw)


def test_a_refresh_sets_no_owner_that_is_right_already(
    lw: Lakewalk, guarded: GravitinoDriver, published: Proxy
) -> None:
    give(guarded, "table", "ice.finance.orders", "admin")
    published.fail("PUT .*/owners/", 403, {"code": 1008})
    assert lw.json("integration", "sync")[0]["refreshed"] == 1


def test_a_refresh_says_when_grants_are_lost(lw: Lakewalk, published: Proxy) -> None:
    published.fail("/grant", 500)
    assert "has lost" in str(lw.run("integration", "sync", code=1))


def test_grants_that_cannot_be_read_stop_a_refresh(lw: Lakewalk, published: Proxy) -> None:
    published.fail("/roles/reader", 403, {"code": 1008}, times=None)
    assert "role 'reader'" in str(lw.run("integration", "sync", code=1))
    assert not published.seen("DELETE")


def test_a_table_that_gravitino_made_is_not_registered_there_again(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy
) -> None:
    """The server would give the source's record to the new entry, and drop it with that."""
    fill_sales(lake)
    assert "owner, tags and grants" in integrate(lw, "lake:ice.sales", "ice", code=1)
    assert not proxy.seen("/register")


def test_a_delta_table_keeps_its_types_and_is_registered_once(
    lw: Lakewalk, lake: GravitinoDriver, proxy: Proxy
) -> None:
    add_catalog(lake, "delta", "lakehouse-generic")
    fields = {"id": "bigint", "at": "timestamp", "wall": "array<timestamp_ntz>"}
    columns = [f"{name}:{type}" for name, type in fields.items()]
    table = ["default.lkc.orders", *columns, "--format", "delta", "--location", "s3://lake/t"]
    lw.run("create", "schema", "default.lkc", "-c", "local")
    lw.run("create", "table", *table, "-c", "local")
    integrate(lw, "local:default.lkc", "delta")

    stored = lake.call_in("GET", ("delta", "finance"), "tables", "orders")["table"]["columns"]
    types = {column["name"]: column["type"] for column in stored}
    assert (types["at"], types["wall"]["elementType"]) == ("timestamp_tz", "timestamp")
    shown = show(lw, "delta.finance.orders")["fields"]
    assert [(field["name"], field["type"]) for field in shown] == list(fields.items())
    proxy.requests.clear()
    assert lw.json("integration", "sync")[0]["refreshed"] == 0
    assert not proxy.writes
