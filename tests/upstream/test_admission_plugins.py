"""Holds the admission plugins that kube-apiserver runs only on request against the real ones."""

from __future__ import annotations

import json
import subprocess
import unittest

from case import Object, key
from control_plane import ControlPlane
from harness import ExtenderServer, run_place
from manifests import HOST, REQUIRED, ZONE, manifest, node, pod

PLUGINS = "PodNodeSelector,ExtendedResourceToleration,PodTolerationRestriction,LimitPodHardAntiAffinityTopology"
SPOT = {"key": "spot", "operator": "Exists"}
KUBERNETES_OWN = [{"key": f"node.kubernetes.io/{name}", "operator": "Exists"}
                  for name in ("not-ready", "unreachable", "memory-pressure")]
ANNOTATIONS = {
    "open": {},
    "selected": {"node-selector": " pool = team, disk=ssd"},
    "tolerant": {"defaultTolerations": json.dumps([SPOT])},
    "listed": {"tolerationsWhitelist": json.dumps([SPOT, *KUBERNETES_OWN])},
}


def apart(topology: str) -> Object:
    return {"affinity": {"podAntiAffinity": {REQUIRED: [{"topologyKey": topology, "labelSelector": {
        "matchLabels": {"app": "other"}}}]}}}


PODS: dict[str, tuple[Object, Object]] = {
    "best-effort": ({}, {}),
    "burstable": ({"cpu": "1"}, {}),
    "gpu": ({"example.com/gpu": "1"}, {}),
    "same-pool": ({}, {"nodeSelector": {"pool": "team"}}),
    "other-pool": ({}, {"nodeSelector": {"pool": "infra"}}),
    "spot": ({}, {"tolerations": [SPOT]}),
    "stranger": ({}, {"tolerations": [{"key": "reserved", "operator": "Exists"}]}),
    "one-per-host": ({}, apart(HOST)),
    "one-per-zone": ({}, apart(ZONE)),
}


class PlaneWithPlugins(ControlPlane):
    def start(self, program: str, *flags: str, read_log: bool = False) -> subprocess.Popen[str]:
        more = [f"--enable-admission-plugins={PLUGINS}"] if program == "kube-apiserver" else []
        return super().start(program, *flags, *more, read_log=read_log)


def what_plugins_add(admitted: Object) -> object:
    spec = admitted["spec"]
    return spec.get("nodeSelector"), sorted((each["key"], each.get("effect", "")) for each in spec["tolerations"])


class OptionalPlugins(unittest.TestCase):
    maxDiff = None

    def test_they_change_and_refuse_the_same_pods(self) -> None:
        namespaces = [manifest("v1", "Namespace", name) for name in ANNOTATIONS]
        pods = []
        for namespace in namespaces:
            home = namespace["metadata"]["name"]
            namespace["metadata"]["annotations"] = {f"scheduler.alpha.kubernetes.io/{name}": value
                                                    for name, value in ANNOTATIONS[home].items()}
            for name, (requests, spec) in PODS.items():
                pods.append(pod(name, "app", requests, spec))
                pods[-1]["metadata"]["namespace"] = home

        real: dict[str, object] = {}
        with PlaneWithPlugins() as plane:
            plane.create_all(namespaces)
            for each in pods:
                try:
                    real[key(each)] = what_plugins_add(plane.create(each))
                except RuntimeError as error:
                    real[key(each)] = str(error).split(": ", 1)[1][len("403 "):].split(" is forbidden: ")[-1]

        ours: dict[str, object] = {}

        def accept(request: Object) -> Object:
            ours[key(request["Pod"])] = what_plugins_add(request["Pod"])
            return {"NodeNames": request["NodeNames"]}

        room = {"cpu": "64", "pods": "110", "example.com/gpu": "8"}
        nodes = [node(pool, {"pool": pool, "disk": "ssd"}, room) for pool in ("team", "infra")]
        with ExtenderServer({"accept": accept}) as server:
            extender = {"urlPrefix": server.url, "filterVerb": "accept", "nodeCacheCapable": True, "httpTimeout": "60s"}
            done = run_place([*namespaces, *nodes], pods, {"extenders": [extender]}, "--admission-plugins", PLUGINS)
        ours |= {row["pod"]: row["message"] for row in json.loads(done.stdout)["pods"] if row["status"] != "placed"}
        self.assertEqual(ours, real)
