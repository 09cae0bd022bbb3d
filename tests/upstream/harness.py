"""What the tests of this folder share: running stowage, and an extender on loopback."""

from __future__ import annotations

import json
import os
import ssl
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Callable

from case import Object

CONFIGURATION = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
Verb = Callable[[Object], Any]


def place(state: list[Object], applied: list[Object], config: Object | None = None) -> list[Object]:
    """The rows that the program in $STOWAGE prints."""
    return json.loads(run_place(state, applied, config).stdout)["pods"]


def run_place(state: list[Object], applied: list[Object], config: Object | None,
              *flags: str) -> subprocess.CompletedProcess[str]:
    files = {"--state": {"apiVersion": "v1", "kind": "List", "items": state},
             "-f": {"apiVersion": "v1", "kind": "List", "items": applied},
             "--config": CONFIGURATION | (config or {})}
    command = [os.environ["STOWAGE"], "place", "-o", "json", *flags]
    with tempfile.TemporaryDirectory() as folder:
        for flag, content in files.items():
            path = Path(folder) / f"{flag.strip('-')}.json"
            path.write_text(json.dumps(content))
            command += [flag, str(path)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    if done.returncode not in (0, 1, 3):
        raise AssertionError(f"stowage exited with {done.returncode}: {done.stderr}")
    return done


class VerbHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: ExtenderServer

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        verb = self.server.verbs.get(self.path.lstrip("/"))
        body = json.dumps(verb(request)).encode() if verb else b""
        self.send_response(200 if verb else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


class ExtenderServer(ThreadingHTTPServer):
    """A context manager that serves each verb at its name, and 404 elsewhere."""

    def __init__(self, verbs: dict[str, Verb], tls: ssl.SSLContext | None = None) -> None:
        super().__init__(("127.0.0.1", 0), VerbHandler)
        self.verbs = verbs
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
