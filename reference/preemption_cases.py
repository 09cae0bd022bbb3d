"""Seeded clusters for two things that chance seldom reaches: the lower rungs of preemption, and nominated pods."""

from __future__ import annotations

import random

from case import Case, Object
from manifests import HOST, REQUIRED, ZONE, budget, node, pod, priority_class, start_time

# A victim of the least priority adds nothing to the sum of the third rung, which leaves the fourth to decide.
VICTIM_PRIORITIES = {"least": -2**31, "low": -5, "normal": 0, "raised": 5}


def running(resident: Object, node_name: str, second: int) -> Object:
    resident["spec"]["nodeName"] = node_name
    resident["status"] = {"phase": "Running", "startTime": start_time(second)}
    return resident


def rungs(seed: int) -> Case:
    """Equal nodes, full of pods with few priorities, so that candidates tie on the upper rungs."""
    rng = random.Random(f"rungs/{seed}")
    cluster = [priority_class(name, value) for name, value in (VICTIM_PRIORITIES | {"high": 50, "top": 90}).items()]
    cluster += [budget(app, "default", rng.randint(0, 3)) for app in ("guarded", "precious")]
    classes = ["least", *rng.sample(list(VICTIM_PRIORITIES), 2)]
    seconds = rng.sample(range(3600), 200)
    for number in rng.sample(range(100), 16):
        name, free = f"node-{number}", 6
        cluster.append(node(name, {}, {"cpu": str(free), "memory": "64Gi", "pods": "110"}))
        while free:
            cpus = rng.randint(1, min(free, 3))
            app = rng.choice(["batch", "batch", "batch", "guarded", "precious"])
            resident = pod(f"{app}-{number}-{free}", app, {"cpu": str(cpus)},
                           {"priorityClassName": rng.choice(classes)})
            cluster.append(running(resident, name, seconds.pop()))
            free -= cpus
    return Case(cluster, [pod(f"urgent-{index}", "urgent", {"cpu": rng.choice(["2", "3", "4", "6"])},
                              {"priorityClassName": rng.choice(["high", "top"])}) for index in range(24)])


def counting_rules(rng: random.Random, apps: list[str]) -> Object:
    def term() -> Object:
        return {"labelSelector": {"matchLabels": {"app": rng.choice(apps)}}, "topologyKey": rng.choice([HOST, ZONE])}

    def spread() -> Object:
        return term() | {"maxSkew": rng.randint(1, 2), "whenUnsatisfiable": "DoNotSchedule"}

    choices: list[Object] = [
        {}, {"topologySpreadConstraints": [spread()]}, {"topologySpreadConstraints": [spread()]},
        {"topologySpreadConstraints": [spread() | {"labelSelector": {}}]},
        {"affinity": {"podAntiAffinity": {REQUIRED: [term()]}}}, {"affinity": {"podAffinity": {REQUIRED: [term()]}}}]
    return rng.choice(choices)


def nominees(seed: int) -> Case:
    """Nominated pods that keep waiting, and pods of lower, equal and higher priority whose rules count them."""
    rng = random.Random(f"nominees/{seed}")
    apps, classes = ["web", "cache", "db"], {"below": 10, "equal": 20, "above": 30}
    cluster = [priority_class(name, value) for name, value in classes.items()]
    port = {"ports": [{"containerPort": 80, "hostPort": 80}]}
    seconds = rng.sample(range(3600), 100)
    for index in range(9):
        name = f"node-{index}"
        cluster.append(node(name, {ZONE: f"zone-{index % 3}"}, {"cpu": "8", "memory": "64Gi", "pods": "110"}))
        # A nominee can never run, as a critical pod holds its port on every node.
        holder = pod(f"holder-{index}", "holder", {}, {"priorityClassName": "system-node-critical"})
        holder["spec"]["containers"][0] |= port
        residents = [holder] + [pod(f"old-{index}-{n}", rng.choice(apps), {"cpu": "1"}, {})
                                for n in range(rng.randint(0, 2))]
        cluster += [running(resident, name, seconds.pop()) for resident in residents]
        if rng.random() < 0.4:
            continue
        # It keeps its nomination for as long as its victim is terminating.
        victim = running(pod(f"victim-{index}", "victim", {}, {}), name, seconds.pop())
        victim["metadata"]["deletionTimestamp"] = "2026-01-02T00:00:00Z"
        victim["status"]["conditions"] = [
            {"type": "DisruptionTarget", "status": "True", "reason": "PreemptionByScheduler"}]
        avoided = {"labelSelector": {"matchLabels": {"app": rng.choice(apps)}}, "topologyKey": HOST}
        rules: Object = {"affinity": {"podAntiAffinity": {REQUIRED: [avoided]}}} if rng.random() < 0.3 else {}
        nominee = pod(f"nominee-{index}", rng.choice(apps), {"cpu": rng.choice(["1", "3"])},
                      {"priorityClassName": "equal"} | rules)
        nominee["spec"]["containers"][0] |= port
        cluster += [victim, nominee | {"status": {"phase": "Pending", "nominatedNodeName": name}}]
    pods: list[Object] = []
    for group in range(14):
        spec = counting_rules(rng, apps) | {"priorityClassName": rng.choice(["below", "equal", "equal", "above"])}
        app, requests = rng.choice(apps), {"cpu": rng.choice(["250m", "1", "2"])}
        pods += [pod(f"new-{group}-{n}", app, requests, spec) for n in range(rng.randint(2, 5))]
    return Case(cluster, pods)
