"""A snapshot leaves values out, yet must give the answers of the cluster that it was taken from.

A server on loopback lists the objects that a real API server held in each rehearsed case. $STOWAGE_REHEARSED
names another folder of such cases.
"""

from __future__ import annotations

import gzip
import http.server
import json
import os
import threading
from pathlib import Path

from program import ROOT, Object, ProgramTest, run

CASES = Path(os.environ.get("STOWAGE_REHEARSED", ROOT / "tests/rehearsed")).absolute()


def plural(kind: str) -> str:
    return kind.lower() + ("es" if kind.endswith("s") else "s")


class RecordedServer(http.server.ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, objects: list[Object]) -> None:
        super().__init__(("127.0.0.1", 0), Lister)
        self.objects = objects
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class Lister(http.server.BaseHTTPRequestHandler):
    server: RecordedServer

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        items = [each for each in self.server.objects if path.endswith(f"/{each['apiVersion']}/{plural(each['kind'])}")]
        answer = {"metadata": {"resourceVersion": "1"}, "items": items}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"gitVersion": "v1.34.3"} if path == "/version" else answer).encode())

    def log_message(self, *_: object) -> None:
        pass


class SnapshotAnswers(ProgramTest):
    def kubeconfig_for(self, case: Path) -> str:
        server = RecordedServer(json.loads(gzip.decompress((case / "state.json.gz").read_bytes()))["items"])
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        cluster = {"name": "c", "cluster": {"server": f"http://127.0.0.1:{server.server_address[1]}"}}
        return self.file({"current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c"}}],
                          "clusters": [cluster]})

    def ask(self, case: Path, *source: str) -> Object:
        recorded = json.loads((case / "case.json").read_text())["args"]
        arguments = [str(case / each) if (case / each).is_file() else each
                     for each in recorded if each not in ("--state", "state.json.gz")]
        done = run(*arguments, *source)
        self.assertIn(done.returncode, (0, 1, 3), done.stderr)
        return json.loads(done.stdout) | {"timing": None, "code": done.returncode}

    def test_a_snapshot_answers_as_the_live_cluster_does(self) -> None:
        cases = sorted(CASES.iterdir())
        self.assertTrue(cases)
        for case in cases:
            with self.subTest(case.name):
                kubeconfig = self.kubeconfig_for(case)
                snapshot = self.file(json.loads(self.stowage("snapshot", "--kubeconfig", kubeconfig).stdout))
                live = self.ask(case, "--kubeconfig", kubeconfig)
                self.assertTrue(live["pods"] or live["workloads"])
                self.assertEqual(self.ask(case, "--state", snapshot), live)
