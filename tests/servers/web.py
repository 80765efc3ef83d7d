"""A small threaded HTTP/1.1 server: the base of the stand-ins and the fault proxy."""

import json
import socket
import ssl
import threading
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    method: str
    target: str  # as sent: path and query, still encoded
    headers: Message  # looked up in any letter case; None if absent
    body: bytes = b""
    peer: int = 0  # the client's port, which tells connections apart
    status: int | None = None  # of the reply, once there is one

    @property
    def path(self) -> str:
        """Still encoded, so that an escaped slash stays apart from a real one."""
        return urlsplit(self.target).path

    @property
    def segments(self) -> list[str]:
        return [unquote(segment) for segment in self.path.strip("/").split("/")]

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))

    @property
    def form(self) -> dict[str, str]:
        return dict(parse_qsl(self.body.decode(), keep_blank_values=True))

    @property
    def json(self) -> Any:
        return json.loads(self.body) if self.body else None

    def __str__(self) -> str:
        """What the proxy's patterns match. AWS names the operation in a header."""
        return f"{self.method} {self.target} {self.headers.get('X-Amz-Target', '')}".rstrip()


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    # Hang up after this many bytes of the body; at 0, before the status line.
    cut_after: int | None = None

    @property
    def json(self) -> Any:
        return json.loads(self.body) if self.body else None


def json_reply(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Reply:
    return Reply(
        status, json.dumps(value).encode(), {"Content-Type": "application/json", **(headers or {})}
    )


def hang_up() -> Reply:
    return Reply(status=0, cut_after=0)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "_Listener"

    def _body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def _serve(self) -> None:
        body = self._body()
        if len(body) < int(self.headers.get("Content-Length", 0)):
            # The client died while sending: a real server would not act on that.
            self.close_connection = True
            return
        request = Request(self.command, self.path, self.headers, body, self.client_address[1])
        reply = self.server.web.serve(request)
        if reply.cut_after is not None:
            self.close_connection = True
        if reply.cut_after == 0:
            return
        self.send_response_only(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(reply.body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body[: reply.cut_after])

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_CONNECT = _serve

    def handle(self) -> None:
        self.server.open.add(self.connection)
        # Clients get killed, and refuse certificates.
        with suppress(OSError):
            super().handle()
        self.server.open.discard(self.connection)

    def log_message(self, format: str, *args: Any) -> None:
        pass


class _Listener(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, web: "WebServer"):
        self.web = web
        self.open: set[socket.socket] = set()
        super().__init__(("127.0.0.1", 0), _Handler)

    def server_bind(self) -> None:
        # The inherited one looks the address up in DNS.
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()


class WebServer:
    """Serves from construction until close(). Pass a handler, or override handle().

    Requests are handled in parallel. An exception in a handler answers 500 and is raised
    again by close(), so that a broken stand-in cannot pass for a failing server.
    """

    def __init__(
        self,
        handler: Callable[[Request], Reply] | None = None,
        tls: ssl.SSLContext | None = None,
    ):
        self.requests: list[Request] = []
        self._handler = handler
        self._crashes: list[str] = []
        self._busy = 0
        self._idle = threading.Condition()
        self._listener = _Listener(self)
        if tls:
            self._listener.socket = tls.wrap_socket(
                self._listener.socket, server_side=True, do_handshake_on_connect=False
            )
        self.port = self._listener.server_address[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        threading.Thread(target=self._listener.serve_forever, args=(0.05,), daemon=True).start()

    def handle(self, request: Request) -> Reply:
        assert self._handler, "pass a handler, or override handle()"
        return self._handler(request)

    def serve(self, request: Request) -> Reply:
        with self._idle:
            self._busy += 1
            self.requests.append(request)
        try:
            reply = self.handle(request)
        except Exception:
            self._crashes.append(f"{request}\n{traceback.format_exc()}")
            reply = Reply(500, self._crashes[-1].encode())
        request.status = reply.status
        with self._idle:
            self._busy -= 1
            self._idle.notify_all()
        return reply

    def settle(self) -> None:
        """Waits until no request is being handled."""
        with self._idle:
            assert self._idle.wait_for(lambda: not self._busy, 120), "a request never ended"

    def close(self) -> None:
        self._listener.shutdown()
        self._listener.server_close()
        for connection in list(self._listener.open):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        assert not self._crashes, "\n".join(self._crashes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
