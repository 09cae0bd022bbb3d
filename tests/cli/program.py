"""Runs the built program, whose path is in $STOWAGE, on the examples and on manifests made here."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

Object = dict[str, Any]

STOWAGE = str(Path(os.environ["STOWAGE"]).absolute())
ROOT = Path(__file__).resolve().parents[2]
CLUSTER = ("--state", str(ROOT / "examples/cluster.yaml"))
RELEASE = ("-f", str(ROOT / "examples/release.yaml"))


def node(name: str, cpus: int = 4, **labels: str) -> Object:
    return {"apiVersion": "v1", "kind": "Node",
            "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name} | labels},
            "status": {"allocatable": {"cpu": cpus, "memory": "16Gi", "pods": 110}}}


def pod(name: str, cpus: int = 1, metadata: Object | None = None, **spec: Any) -> Object:
    container = {"name": "main", "image": "app", "resources": {"requests": {"cpu": cpus, "memory": "100Mi"}},
                 "env": [{"name": "TOKEN", "value": "hunter2"}]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name} | (metadata or {}),
            "spec": {"containers": [container]} | spec}


def stream(*objects: Object) -> str:
    return "".join(json.dumps(each) + "\n" for each in objects)


def run(*arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run([STOWAGE, *arguments], input=stdin, capture_output=True, text=True, timeout=120, cwd=ROOT)


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def file(self, *objects: Object) -> str:
        path = self.folder / f"{len(list(self.folder.iterdir()))}.json"
        path.write_text(stream(*objects))
        return str(path)

    def stowage(self, *arguments: str, code: int = 0, stdin: str = "") -> subprocess.CompletedProcess[str]:
        done = run(*arguments, stdin=stdin)
        self.assertEqual(done.returncode, code, done.stderr + done.stdout[:2000])
        return done

    def answer(self, *arguments: str, code: int = 0, stdin: str = "") -> Object:
        return json.loads(self.stowage(*arguments, "-o", "json", code=code, stdin=stdin).stdout)

    def assert_refused(self, words: str, *arguments: str, stdin: str = "") -> None:
        done = self.stowage(*arguments, code=2, stdin=stdin)
        self.assertEqual(done.stdout, "")
        self.assertIn(words, done.stderr)
