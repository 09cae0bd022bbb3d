"""What the live tests share. They wait for conditions, never for a time, so load only slows them."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any, Callable

import manifests
from case import Object
from control_plane import wait_until
from plane import Plane
from proxy import Proxy
from replica import Replica
from tunnel import Tunnel

PODS = "/api/v1/namespaces/default/pods"
SHORT_LEASE = {"leaderElection": {"leaseDuration": "6s", "renewDeadline": "5s", "retryPeriod": "500ms"}}
# A watch is then stale after 3 s of silence, and its connection is dropped after 5.
IMPATIENT = {"HTTP2_READ_IDLE_TIMEOUT_SECONDS": "2", "HTTP2_PING_TIMEOUT_SECONDS": "3"}


def node(name: str, cpu: str = "1", labels: Object | None = None, room: Object | None = None) -> Object:
    return manifests.node(name, labels or {}, {"cpu": cpu, "memory": "64Gi", "pods": "110"} | (room or {}))


def pod(name: str, cpu: str = "1", app: str = "app", requests: Object | None = None, **spec: object) -> Object:
    return manifests.pod(name, app, {"cpu": cpu} | (requests or {}), {"schedulerName": "stowage"} | spec)


def node_of(obj: Object) -> str | None:
    return obj["spec"].get("nodeName")


def condition(obj: Object, kind: str = "PodScheduled") -> Object:
    return next((each for each in obj["status"].get("conditions", []) if each["type"] == kind), {})


class LiveCase(unittest.TestCase):
    plane: Plane
    program: str

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=self.plane.folder))
        self.replicas: list[Replica] = []
        self.addCleanup(self.plane.clear)

    def run(self, result: Any = None) -> Any:
        errors, failures, start = len(result.errors), len(result.failures), time.monotonic()
        try:
            super().run(result)
        except KeyboardInterrupt:
            self.doCleanups()
            raise
        print(f"  ({time.monotonic() - start:.1f} s)", file=sys.stderr)
        if problems := result.errors[errors:] + result.failures[failures:]:
            # unittest prints these only at the end, which a run that times out never reaches.
            print(*(trace for _, trace in problems), sep="\n", file=sys.stderr)
            for replica in self.replicas:
                print(f"{replica.log_path.name} ends:\n{replica.log_path.read_text()[-6000:]}", file=sys.stderr)
        return result

    def proxy(self) -> Proxy:
        proxy = Proxy(self.plane)
        self.addCleanup(proxy.close)
        return proxy

    def tunnel(self, target: int, socks: bool = False) -> Tunnel:
        tunnel = Tunnel(target, socks)
        self.addCleanup(tunnel.close)
        return tunnel

    def start_controllers(self, *names: str) -> subprocess.Popen[str]:
        process = self.plane.start("kube-controller-manager", f"--kubeconfig={self.plane.kubeconfig}",
                                   f"--controllers={','.join(names)}", "--secure-port=0", "--leader-elect=false",
                                   "--pvclaimbinder-sync-period=1s")
        self.addCleanup(process.kill)
        return process

    def serve(self, *flags: str, config: Object | None = None, through: Proxy | Tunnel | None = None,
              name: str = "stowage", environment: dict[str, str] | None = None) -> Replica:
        """Starts a replica under the service account of deploy/."""
        stem = self.folder / f"replica-{len(self.replicas)}"
        port = through.port if through else self.plane.port
        has_tls = not through or isinstance(through, Tunnel) and through.target == self.plane.port
        kubeconfig = self.plane.write_kubeconfig(stem.with_suffix(".kubeconfig"), {"token": self.plane.token},
                                                 server=f"{'https' if has_tls else 'http'}://127.0.0.1:{port}")
        stem.with_suffix(".json").write_text(json.dumps({
            "apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
            "podMaxBackoffSeconds": 1, **(config or {})}))
        replica = Replica([self.program, "serve", f"--scheduler-name={name}", f"--kubeconfig={kubeconfig}",
                           f"--config={stem.with_suffix('.json')}", *flags], stem.with_suffix(".log"), environment)
        self.replicas.append(replica)
        self.addCleanup(self._check_log, replica)
        self.addCleanup(replica.kill)
        return replica

    def _check_log(self, replica: Replica) -> None:
        self.assertNotIn(self.plane.token, replica.log_path.read_text())
        self.assertTrue(replica.logged("starting"))

    def stowage(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run([self.program, *map(str, arguments)], stdin=subprocess.DEVNULL, capture_output=True,
                              text=True, timeout=300)

    def create(self, *objects: Object) -> None:
        for obj in objects:
            self.plane.create(obj)

    def create_when_admitted(self, obj: Object) -> None:
        """For an object that names another, which admission may not have heard of yet."""
        def is_created() -> bool:
            try:
                return bool(self.plane.create(obj))
            except RuntimeError as error:
                if " 403 " not in str(error) and " 404 " not in str(error):
                    raise
                return False

        wait_until(is_created, f"{obj['metadata']['name']} to be admitted")

    def pods(self) -> dict[str, Object]:
        return {each["metadata"]["name"]: each for each in self.plane.call("GET", PODS)["items"]}

    def pod(self, name: str) -> Object:
        return self.plane.call("GET", f"{PODS}/{name}")

    def await_pod(self, name: str, holds: Callable[[Object], object], what: str) -> Object:
        wait_until(lambda: bool(holds(self.pod(name))), f"pod {name} {what}", every=0.05)
        return self.pod(name)

    def await_node(self, name: str) -> str | None:
        return node_of(self.await_pod(name, node_of, "to be bound"))

    def await_reason(self, name: str, reason: str = "Unschedulable") -> str:
        """Returns the message."""
        found = self.await_pod(name, lambda each: condition(each).get("reason") == reason, f"to be {reason}")
        self.assertIsNone(node_of(found))
        return condition(found)["message"]

    def events(self, reason: str) -> list[Object]:
        listing = self.plane.call("GET", "/apis/events.k8s.io/v1/namespaces/default/events")
        return [event for event in listing["items"] if event["reason"] == reason]

    def await_event(self, reason: str, name: str, holds: Callable[[Object], object] = bool) -> Object:
        def matching() -> list[Object]:
            return [event for event in self.events(reason) if event["regarding"]["name"] == name and holds(event)]

        wait_until(lambda: bool(matching()), f"the event {reason} of {name}")
        return matching()[0]

    def await_no_difference(self, replica: Replica) -> None:
        """A watch may lag for a moment, but a real difference would stay."""
        def agrees() -> bool:
            report = replica.compare()
            return report["differences"] == 0 and report["assumed"] == 0

        wait_until(agrees, "the cache to agree with the API server", every=0.3)
