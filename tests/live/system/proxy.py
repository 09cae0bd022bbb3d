"""A proxy in front of the tests' API server that fails, holds or cuts the requests that a test picks."""

from __future__ import annotations

import contextlib
import http.client
import http.server
import socket
import threading
from dataclasses import dataclass, field
from typing import Callable

from control_plane import connect
from plane import Plane


@dataclass
class Request:
    method: str
    path: str
    body: bytes
    headers: dict[str, str]

    @property
    def is_binding(self) -> bool:
        return self.path.endswith("/binding")

    @property
    def is_watch(self) -> bool:
        return "watch=true" in self.path


@dataclass
class Answer:
    status: int  # Zero closes the connection without a word.
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""


Rule = Callable[[Request], "Answer | None"]  # None lets the request through.


class Server(http.server.ThreadingHTTPServer):
    """Answers on loopback by a rule, which may take as long as it likes."""

    request_queue_size = 256
    block_on_close = False

    def __init__(self, rule: Rule) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.rule, self.port = rule, self.server_address[1]
        self.seen: list[Request] = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def pass_on(self, request: Request, handler: Handler) -> None:
        handler.answer(Answer(404))

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def handle(self) -> None:
        with contextlib.suppress(OSError, http.client.HTTPException):  # Peers are killed on purpose.
            super().handle()

    def serve(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, body, dict(self.headers))
        self.server.seen.append(request)
        if answer := self.server.rule(request):
            self.answer(answer)
        else:
            self.server.pass_on(request, self)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def answer(self, answer: Answer) -> None:
        if not answer.status:
            self.close_connection = True
            return
        self.send_response(answer.status)
        for name, value in (answer.headers | {"Content-Length": str(len(answer.body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer.body)

    def log_message(self, *_: object) -> None:
        pass


class Proxy(Server):
    def __init__(self, plane: Plane) -> None:
        self._plane = plane
        self._idle: list[http.client.HTTPSConnection] = []
        self._watches: list[socket.socket] = []
        self.watches_flow = threading.Event()  # Clear it to delay every event.
        self.watches_flow.set()
        super().__init__(lambda _: None)

    def bindings(self) -> list[Request]:
        return [request for request in self.seen if request.is_binding]

    def forward(self, request: Request) -> Answer:
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = connect(self._plane.port)
        connection.request(request.method, request.path, request.body or None, request.headers)
        reply = connection.getresponse()
        kept = {name: value for name, value in reply.getheaders() if name in ("Content-Encoding", "Retry-After")}
        answer = Answer(reply.status, kept, reply.read())
        self._idle.append(connection)
        return answer

    def drop_idle_connections(self) -> None:
        self._idle = []

    def pass_on(self, request: Request, handler: Handler) -> None:
        if not request.is_watch:
            return handler.answer(self.forward(request))
        with contextlib.closing(connect(self._plane.port)) as connection:
            connection.request("GET", request.path, None, request.headers)
            self._watches.append(connection.sock)
            reply = connection.getresponse()
            handler.send_response(reply.status)
            handler.send_header("Transfer-Encoding", "chunked")
            handler.end_headers()
            while chunk := reply.read1():
                self.watches_flow.wait()
                handler.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
            handler.wfile.write(b"0\r\n\r\n")

    def cut_watches(self) -> None:
        while self._watches:
            with contextlib.suppress(OSError):
                socket.socket.shutdown(self._watches.pop(), socket.SHUT_RDWR)

    def close(self) -> None:
        super().close()
        self.watches_flow.set()
        self.cut_watches()
