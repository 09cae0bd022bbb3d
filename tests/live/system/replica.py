"""One running `stowage serve`."""

from __future__ import annotations

import contextlib
import http.client
import json
import os
import signal
import subprocess
from pathlib import Path

from case import Object
from control_plane import wait_until


class Replica:
    def __init__(self, command: list[str], log_path: Path, environment: dict[str, str] | None = None) -> None:
        self.log_path = log_path
        with open(log_path, "w") as log:
            self.process = subprocess.Popen([*command, "--listen=127.0.0.1:0"], stdin=subprocess.DEVNULL, stderr=log,
                                            env=os.environ | (environment or {}))

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def logged(self, start: str) -> list[Object]:
        """The lines whose message starts so. Every line must be JSON."""
        lines = [json.loads(line) for line in self.log_path.read_text().split("\n")[:-1]]
        return [line for line in lines if line["msg"].startswith(start)]

    def await_log(self, start: str, count: int = 1) -> Object:
        def is_there() -> bool:
            has_ended = self.process.poll() is not None
            found = len(self.logged(start)) >= count
            assert found or not has_ended, f"stowage ended with {self.process.returncode}"
            return found

        wait_until(is_there, f"the log line {start!r}", every=0.05)
        return self.logged(start)[count - 1]

    def get(self, path: str) -> tuple[int, str]:
        port = self.await_log("starting")["port"]
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
            connection.request("GET", path)
            reply = connection.getresponse()
            return reply.status, reply.read().decode()

    def metric(self, series: str) -> float:
        samples = dict(line.rsplit(" ", 1) for line in self.get("/metrics")[1].splitlines() if line[0] != "#")
        return float(samples.get(series, 0))

    def leads(self) -> bool:
        return self.metric('leader_election_master_status{name="stowage"}') == 1

    def compare(self) -> Object:
        self.await_log("starting")
        count = len(self.logged("cache comparison"))
        self.process.send_signal(signal.SIGUSR2)
        return self.await_log("cache comparison", count + 1)
