#!/usr/bin/env python3
"""A cluster and an extender that has a say in everything. Run this to record kube-scheduler's decisions anew."""

from __future__ import annotations

import copy
import random
import runpy
import sys
import zlib
from pathlib import Path

from case import Case, Object, write_rows
from control_plane import VERSION
from harness import ExtenderServer, Verb
from manifests import ZONE, node, pod, priority_class, start_time

HERE = Path(__file__).resolve().parent
LICENCE = "example.com/licence"
RECORDINGS = {True: HERE / "extender-by-name.json", False: HERE / "extender-by-object.json"}


def whim(request: Object, node_name: str) -> int:
    """Reads a field that placement ignores, so a pod must arrive whole."""
    return zlib.crc32(f"{request['Pod']['spec']['containers'][0].get('args')}/{node_name}".encode())


def offered(request: Object) -> list[str]:
    return request["NodeNames"] or [item["metadata"]["name"] for item in request["Nodes"]["items"]]


def keeping(request: Object, names: list[str]) -> Object:
    if request["NodeNames"]:
        return {"nodenames": names}
    return {"nodes": {"items": [item for item in request["Nodes"]["items"] if item["metadata"]["name"] in names]}}


def filter_nodes(request: Object) -> Object:
    verdicts = {name: whim(request, name) % 8 for name in offered(request)}
    # Preemption would try a node that only failed here, and name such nodes in a random order.
    may_preempt = request["Pod"]["spec"]["priority"] > 0
    return keeping(request, [name for name, verdict in verdicts.items() if verdict > 2]) | {
        "FailedNodes": {name: "node(s) are busy" for name, verdict in verdicts.items() if verdict < 2},
        "FailedAndUnresolvableNodes": {name: "node(s) are the wrong model" for name, verdict in verdicts.items()
                                       if verdict == 0 or (verdict == 1 and may_preempt)}}


def filter_licensed(request: Object) -> Object:
    return keeping(request, [name for name in offered(request) if name[-1] in "0123"])


def prioritize(request: Object) -> list[Object]:
    return [{"Host": name, "Score": whim(request, name) % 3} for name in offered(request)]


def preempt(request: Object) -> Object:
    candidates = request["NodeNameToMetaVictims"] or {
        name: victims | {"Pods": [{"UID": victim["metadata"]["uid"]} for victim in victims["Pods"]]}
        for name, victims in request["NodeNameToVictims"].items()}
    return {"NodeNameToMetaVictims": {name: victims for name, victims in candidates.items()
                                      if whim(request, name) % 8 > 4}}


VERBS: dict[str, Verb] = {"filter": filter_nodes, "licensed": filter_licensed, "prioritize": prioritize,
                          "preempt": preempt}


def extenders(url: str, by_name: bool) -> list[Object]:
    common = {"urlPrefix": url + "/", "nodeCacheCapable": by_name, "httpTimeout": "60s"}
    return [common | {"filterVerb": "gone", "preemptVerb": "gone", "ignorable": True},
            common | {"prioritizeVerb": "gone", "weight": 5},
            common | {"filterVerb": "licensed", "managedResources": [{"name": LICENCE, "ignoredByScheduler": True}]},
            common | {"filterVerb": "filter", "prioritizeVerb": "prioritize", "preemptVerb": "preempt", "weight": 2}]


def crowded_cluster() -> Case:
    rng = random.Random(1)
    nodes = [node(f"node-{i:02}", {ZONE: f"zone-{i % 3}"}, {"cpu": str(6 + i % 3), "memory": "16Gi", "pods": "20"})
             for i in range(12)]
    residents = [pod(f"resident-{i}", "resident", {"cpu": "1"}, {"nodeName": f"node-{i % 12:02}"})
                 | {"status": {"phase": "Running", "startTime": start_time(i)}} for i in range(30)]
    pods = []
    for i in range(60):
        urgent = i % 7 == 0
        requests = {"cpu": "5" if urgent else rng.choice(["100m", "250m", "1"]), "memory": rng.choice(["256Mi", "2Gi"])}
        requests |= {LICENCE: "1"} if i % 3 == 0 else {}
        spec = {"priorityClassName": "urgent"} if urgent else {"nodeSelector": {ZONE: "zone-1"} if i % 5 == 1 else {}}
        pods.append(pod(f"new-{i}", "new", requests, spec))
        pods[-1]["spec"]["containers"][0]["args"] = [f"--shard={i}"]
    return Case([priority_class("urgent", 100), *nodes, *residents], pods)


def record_with_extenders(case: Case, by_name: bool) -> list[Object]:
    recorder = runpy.run_path(str(HERE.parent.parent / "reference" / "record"))
    with ExtenderServer(VERBS) as server:
        case = copy.deepcopy(case)
        # The recorder scales the plugins' weights, so these must keep up.
        case.config = {"extenders": [extender | {"weight": extender.get("weight", 0) * recorder["SCALE"]}
                                     for extender in extenders(server.url, by_name)]}
        rows = recorder["record"](case)
    return [{field: value for field, value in row.items() if field != "scores"} for row in rows]


def main() -> None:
    for by_name, path in RECORDINGS.items():
        rows = record_with_extenders(crowded_cluster(), by_name)
        if rows != record_with_extenders(crowded_cluster(), by_name):
            sys.exit(f"{path.name}: two recordings differ")
        write_rows(path, {"recordedFrom": f"kube-scheduler v{VERSION}"}, "pods", rows)


if __name__ == "__main__":
    main()
