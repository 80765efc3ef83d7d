"""Just enough of an Iceberg REST server to test paging and HTTP, with no Java to wait for."""

import ssl

from servers.iceberg.flavours import error
from servers.web import Reply, Request, WebServer, json_reply

SCHEMA = {
    "type": "struct",
    "schema-id": 0,
    "fields": [{"id": 1, "name": "id", "type": "long", "required": True}],
}


class Stub(WebServer):
    """`schemas` maps top-level namespaces to their tables. Only namespaces can be created."""

    def __init__(self, tls: ssl.SSLContext | None = None):
        self.schemas: dict[str, list[str]] = {"sales": ["orders"]}
        self.page_size = 100
        super().__init__(tls=tls)

    def _page(self, request: Request, key: str, items: list[object]) -> Reply:
        start = int(request.query.get("pageToken") or 0)
        end = start + self.page_size
        token = str(end) if end < len(items) else None
        return json_reply({key: items[start:end], "next-page-token": token})

    def handle(self, request: Request) -> Reply:
        match request.method, *request.segments[1:]:
            case "GET", "config":
                return json_reply({"defaults": {}, "overrides": {}})
            case "GET", "namespaces":
                names = [] if "parent" in request.query else [[name] for name in self.schemas]
                return self._page(request, "namespaces", [*names])
            case "POST", "namespaces":
                if request.json["namespace"][0] in self.schemas:
                    return error(409, "AlreadyExistsException", "Namespace already exists")
                self.schemas[request.json["namespace"][0]] = []
                return json_reply(request.json)
            case "GET", "namespaces", schema if schema in self.schemas:
                return json_reply({"namespace": [schema], "properties": None})
            case "GET", "namespaces", schema, "tables" | "views" as kind if schema in self.schemas:
                tables = self.schemas[schema] if kind == "tables" else []
                items = [{"namespace": [schema], "name": name} for name in tables]
                return self._page(request, "identifiers", [*items])
            case "GET", "namespaces", schema, "tables", name:
                if name in self.schemas.get(schema, []):
                    metadata = {"table-uuid": f"uuid-of-{name}", "schemas": [SCHEMA]}
                    return json_reply({"metadata": {**metadata, "current-schema-id": 0}})
        return error(404, "NoSuchTableException", "It does not exist")
