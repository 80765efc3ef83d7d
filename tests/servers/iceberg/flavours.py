"""Iceberg REST servers that have no package, as differences laid over the reference server.

They follow each server's source and documentation, and were never compared with a running one.
"""

import base64
import dataclasses
import itertools
import re
from typing import Any
from urllib.parse import quote, unquote

from servers.proxy import Forward, Proxy
from servers.web import Reply, Request, json_reply

CLIENT_ID = "lakewalk-client"
CLIENT_SECRET = "s3cr+t/with=odd&characters"


def error(status: int, kind: str, message: str, **headers: str) -> Reply:
    body = {"error": {"message": message, "type": kind, "code": status}}
    return json_reply(body, status, {k.replace("_", "-"): v for k, v in headers.items()})


class Flavour(Proxy):
    """Serves the reference server below `base`, with a prefix and, given `scope`, OAuth2."""

    base = ""
    scope: str | None = None

    def __init__(self, upstream: str):
        super().__init__(upstream)
        self.origin = self.url
        self.url += self.base
        self.tokens: set[str] = set()  # the valid ones: clear it to let them expire
        self.expired_status = 401
        self.token_life = 3600
        self._serial = itertools.count()
        self._own = self.on("", self._serve)

    def heal(self) -> None:
        super().heal()
        self._own = self.on("", self._serve)

    def issue(self) -> str:
        token = f"issued-token-{next(self._serial)}"
        self.tokens.add(token)
        return token

    def _token(self, request: Request) -> Reply:
        form = request.form
        client: tuple[str | None, ...] = form.get("client_id"), form.get("client_secret")
        if basic := request.headers.get("Authorization", "").removeprefix("Basic "):
            client = tuple(map(unquote, base64.b64decode(basic).decode().split(":", 1)))
        if form.get("grant_type") != "client_credentials" or client != (CLIENT_ID, CLIENT_SECRET):
            refusal = {"error": "unauthorized_client", "error_description": "Unknown client"}
            return json_reply(refusal, 401)
        if form.get("scope") != self.scope:
            refusal = {"error": "invalid_scope", "error_description": "The scope is invalid"}
            return json_reply(refusal, 400)
        token = {"access_token": self.issue(), "token_type": "bearer"}
        return json_reply({**token, "expires_in": self.token_life})

    def _serve(self, request: Request, forward: Forward) -> Reply:
        if self.scope and request.path == f"{self.base}/v1/oauth/tokens":
            return self._token(request)
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        guarded = request.segments[0] == self.base.split("/")[1]
        if self.scope and guarded and token not in self.tokens:
            return error(self.expired_status, "NotAuthorizedException", "Token has expired")
        if request.path == f"{self.base}/v1/config":
            served = forward(dataclasses.replace(request, target="/v1/config")).json
            return self.config(request.query.get("warehouse"), served["endpoints"])
        routed = re.fullmatch(rf"{self.base}/v1/([^/]+)/(.*)", request.target)
        if routed and routed[1] in self.prefixes():
            return self.catalog(dataclasses.replace(request, target=f"/v1/{routed[2]}"), forward)
        return self.other(request) or Reply(404, b"<html>Not Found</html>")

    def prefixes(self) -> list[str]:
        raise NotImplementedError

    def config(self, warehouse: str | None, endpoints: list[str]) -> Reply:
        raise NotImplementedError

    def catalog(self, request: Request, forward: Forward) -> Reply:
        """A request of the protocol, with base and prefix removed."""
        return forward(request)

    def other(self, request: Request) -> Reply | None:
        return None


class Polaris(Flavour):
    """Every catalog shows the same namespaces, those of the reference server."""

    base = "/api/catalog"
    scope = "PRINCIPAL_ROLE:ALL"
    GENERIC = "GET polaris/v1/{prefix}/namespaces/{namespace}/generic-tables"

    def __init__(self, upstream: str):
        self.catalogs: dict[str, dict[str, str]] = {"main": {}, "finance-eu": {}}
        self.may_list_catalogs = True
        self.grants: dict[str, list[dict[str, Any]]] = {}  # by catalog role
        self.generic_tables: dict[str, list[str]] = {}  # by top-level namespace
        super().__init__(upstream)

    @staticmethod
    def denial(operation: str) -> Reply:
        return error(
            403,
            "ForbiddenException",
            "Principal 'ops' with activated PrincipalRoles '[ops]' and activated grants via "
            f"'[ops]' is not authorized for op {operation}",
        )

    def prefixes(self) -> list[str]:
        return [quote(name) for name in self.catalogs]

    def config(self, warehouse: str | None, endpoints: list[str]) -> Reply:
        if not warehouse:
            return error(400, "BadRequestException", "Please specify a warehouse")
        if warehouse not in self.catalogs:
            return error(404, "NotFoundException", f"Unable to find warehouse {warehouse}")
        defaults = {"default-base-location": f"s3://{warehouse}/", **self.catalogs[warehouse]}
        config = {"defaults": defaults, "overrides": {"prefix": quote(warehouse)}}
        return json_reply({**config, "endpoints": [*endpoints, self.GENERIC]})

    def catalog(self, request: Request, forward: Forward) -> Reply:
        settings = self.catalogs["main"]
        if request.method == "POST" and request.path == "/v1/namespaces":
            if "location" in request.json.get("properties", {}):
                return error(400, "BadRequestException", "Namespace has a custom location")
        if request.method == "POST" and request.path.endswith("/register"):
            location, namespace = request.json["metadata-location"], request.segments[2]
            lifted = settings.get("polaris.config.allow.unstructured.table.location") == "true"
            if f"/{namespace}/" not in location and not lifted:
                message = f"Invalid locations '[{location}]' for identifier '{namespace}'"
                return error(403, "ForbiddenException", message)
        if request.method == "DELETE" and request.segments[3:4] == ["views"]:
            if settings.get("polaris.config.purge-view-metadata-on-drop") != "false":
                return error(403, "ForbiddenException", "Unable to purge entity")
        if request.method == "DELETE" and self.generic_tables.get(request.segments[-1]):
            return error(409, "NamespaceNotEmptyException", "Namespace is not empty")
        return forward(request)

    def other(self, request: Request) -> Reply | None:
        match request.segments:
            case ["api", "management", *_] if not self.may_list_catalogs:
                return self.denial("LIST_CATALOGS")
            case ["api", "management", "v1", "catalogs"]:
                catalogs = [
                    {"name": name, "type": "INTERNAL", "properties": properties}
                    for name, properties in self.catalogs.items()
                ]
                return json_reply({"catalogs": catalogs})
            case ["api", "management", "v1", "catalogs", _, "catalog-roles"]:
                return json_reply({"roles": [{"name": role} for role in self.grants]})
            case ["api", "management", "v1", "catalogs", _, "catalog-roles", role, "grants"]:
                if request.method == "PUT":
                    self.grants[role].append(request.json["grant"])
                    return Reply(201)
                return json_reply({"grants": self.grants[role]})
            case ["api", "catalog", "polaris", "v1", _, "namespaces", schema, _, *table]:
                names = self.generic_tables.get(schema, [])
                if not table:
                    found = [{"namespace": [schema], "name": name} for name in names]
                    return json_reply({"identifiers": found})
                if table[0] not in names:
                    return error(404, "NoSuchTableException", "Generic table does not exist")
                loaded = {"name": table[0], "format": "delta", "base-location": "s3://main/d"}
                return json_reply({"table": loaded})
        return None


class Lakekeeper(Flavour):
    base = "/catalog"
    PREFIX = "0198a1c4-7d2e-7b30-9c55-3f1e6a8d0b42"
    UNPAGED_CAP = 3  # 1,000 on the real one

    def __init__(self, upstream: str):
        self.purged: list[str] = []  # the drops that would have deleted files
        self._locations: dict[str, str] = {}  # table folder to the route that holds it
        super().__init__(upstream)

    def prefixes(self) -> list[str]:
        return [self.PREFIX]

    def config(self, warehouse: str | None, endpoints: list[str]) -> Reply:
        if not warehouse:
            return error(400, "GetConfigNoWarehouseProvided", "No warehouse specified")
        if warehouse != "main":
            return error(404, "NoSuchWarehouseException", "Warehouse not found")
        config = {"defaults": {"prefix": self.PREFIX}, "overrides": {"uri": self.url}}
        return json_reply({**config, "endpoints": endpoints, "idempotency-key-lifetime": "PT30M"})

    def catalog(self, request: Request, forward: Forward) -> Reply:
        if request.method == "DELETE" and request.segments[3:4] == ["tables"]:
            if request.query.get("purgeRequested") != "false":
                self.purged.append(request.path)
        if request.method == "POST" and request.path.endswith("/register"):
            folder = request.json["metadata-location"].rsplit("/metadata/", 1)[0]
            route = request.path.replace("/register", f"/tables/{request.json['name']}")
            holder = self._locations.get(folder)
            probe = dataclasses.replace(request, method="GET", target=holder or "", body=b"")
            if holder and holder != route and forward(probe).status == 200:
                return error(409, "LocationAlreadyTaken", "Location is already taken")
            self._locations[folder] = route
        reply = forward(request)
        unpaged = request.method == "GET" and "pageToken" not in request.query
        if unpaged and reply.status == 200 and "identifiers" in reply.json:
            return json_reply({"identifiers": reply.json["identifiers"][: self.UNPAGED_CAP]})
        return reply

    def other(self, request: Request) -> Reply | None:
        if request.path == "/management/v1/warehouse":
            return json_reply({"warehouses": [{"id": self.PREFIX, "name": "main"}]})
        return None


class Tableflow(Flavour):
    """Read-only, without `endpoints` or views."""

    base = "/iceberg/catalog/organizations/org-1/environments/env-1"
    scope = "catalog"

    def prefixes(self) -> list[str]:
        return ["env-1"]

    def config(self, warehouse: str | None, endpoints: list[str]) -> Reply:
        return json_reply({"defaults": {}, "overrides": {"prefix": "env-1"}})

    def catalog(self, request: Request, forward: Forward) -> Reply:
        if request.method != "GET":
            return error(403, "ForbiddenException", "Tables are read-only")
        if request.segments[3:4] == ["views"]:
            return Reply(404, b"404 page not found")
        return forward(request)
