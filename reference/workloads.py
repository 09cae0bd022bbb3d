"""Large inputs for timing, and Alibaba's production GPU trace as Kubernetes objects."""

from __future__ import annotations

import csv
import random
from pathlib import Path

from case import Case, Object
from device_cases import CLASSES, NVIDIA, gpu
from device_manifests import claim_template, device_class, exactly, resource_slice, use_claims
from manifests import HOST, PREFERRED, REQUIRED, ZONE, manifest, node, pod, within

SHAPES = ["basic", "deployment", "spread", "anti-affinity", "preferred-affinity", "production", "distinct"]


def rules(shape: str, app: str) -> Object:
    term = {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": HOST}
    by_shape: dict[str, Object] = {
        "spread": {"topologySpreadConstraints": [
            term | {"topologyKey": ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]},
        "anti-affinity": {"affinity": {"podAntiAffinity": {REQUIRED: [term]}}},
        "preferred-affinity": {"affinity": {"podAffinity": {PREFERRED: [{"weight": 1, "podAffinityTerm": term}]}}},
        "preferred-anti-affinity": {
            "affinity": {"podAntiAffinity": {PREFERRED: [{"weight": 100, "podAffinityTerm": term}]}}},
        "pool": {"nodeSelector": {"pool": "batch"}, "tolerations": [{"key": "batch", "operator": "Exists"}]},
    }
    return by_shape.get(shape, {})


def workload(shape: str, nodes: int, pods: int, seed: int) -> Case:
    """Nodes of four sizes in three zones, two running pods on each, and `pods` to place.

    basic: identical pods.  distinct: no two pods ask for the same amounts.
    deployment, spread, anti-affinity, preferred-affinity: apps of 2,000 replicas, one app after another;
        a deployment's pods have a Service, so the default spreading over hosts and zones applies.
    production: apps of about 25 replicas with a blend of those rules, arriving shuffled.
    """
    rng = random.Random(f"{shape}/{seed}")
    cluster: list[Object] = []
    for index in range(nodes):
        cpus, name, batch = rng.choice([16, 32, 64, 96]), f"node-{index:06}", rng.random() < 0.15
        cluster.append(node(name, {ZONE: f"zone-{index % 3}", "pool": "batch" if batch else "general"},
                            {"cpu": f"{cpus * 1000 - 110}m", "memory": f"{cpus * 3900}Mi", "pods": "110"}))
        if batch:
            cluster[-1]["spec"] = {"taints": [{"key": "batch", "effect": "NoSchedule"}]}
        cluster += [pod(f"running-{index}-{n}", f"running-{rng.randrange(200)}",
                        {"cpu": f"{rng.randrange(1, 30) * 100}m", "memory": f"{rng.randrange(1, 48) * 128}Mi"},
                        {"nodeName": name}) for n in range(2)]
    count = {"basic": 1, "distinct": 1, "production": max(1, pods // 25)}.get(shape, -(-pods // 2000))
    apps = []
    for index in range(count):
        app, kind = f"app-{index}", shape
        if shape == "production":
            kind = rng.choices(["basic", "deployment", "pool", "spread", "anti-affinity", "preferred-anti-affinity"],
                               [15, 40, 10, 15, 10, 10])[0]
        if kind == "deployment" or (shape == "production" and kind not in ("basic", "pool")):
            cluster.append(manifest("v1", "Service", app, "default",
                                    spec={"clusterIP": "None", "selector": {"app": app}}))
        apps.append((app, {"cpu": rng.choice(["100m", "250m", "500m", "1", "2"]),
                           "memory": rng.choice(["128Mi", "512Mi", "1Gi", "2Gi", "4Gi"])}, rules(kind, app)))
    pending = []
    for index in range(pods):
        app, requests, spec = rng.choice(apps) if shape == "production" else apps[index * count // pods]
        if shape == "distinct":
            requests = {"cpu": f"{rng.randrange(50, 2000)}m", "memory": f"{rng.randrange(128, 4096) * 2**20 + index}"}
        pending.append(pod(f"pod-{index:07}", app, requests, spec))
    return Case(cluster, pending)


def running(nodes: int, seed: int) -> Case:
    """A cluster at work, for what-if questions: 20 `production` pods a node, each with an owner; none waits."""
    rng = random.Random(f"running/{seed}")
    case = workload("production", nodes, nodes * 20, seed)
    cluster = [obj for obj in case.cluster if obj["kind"] != "Pod"]
    slots: dict[str, list[str]] = {}  # A node appears once for each 16 CPUs, so larger ones get more pods.
    for obj in cluster:
        if obj["kind"] == "Node":
            shares = round(int(obj["status"]["capacity"]["cpu"][:-1]) / 16_000)
            slots.setdefault(obj["metadata"]["labels"]["pool"], []).extend([obj["metadata"]["name"]] * shares)
    hosts: dict[str, set[str]] = {}
    for replica in case.pods:
        app = replica["metadata"]["labels"]["app"]
        pool = slots["batch" if "nodeSelector" in replica["spec"] else "general"]
        taken = hosts.setdefault(app, set())
        name = next((name for name in rng.choices(pool, k=8) if name not in taken), pool[0])
        taken.add(name)
        replica["spec"]["nodeName"] = name
        replica["metadata"]["ownerReferences"] = [
            {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": app, "uid": app, "controller": True}]
    return Case(cluster + case.pods, [])


def devices(nodes: int, pods: int, seed: int) -> Case:
    """Nodes with 8 GPUs of one of two models, and pods that each claim 1 or 2 from a template, shuffled.

    A quarter of the pods insist on one model. Up to four pods a node, all fit in any order.
    """
    rng = random.Random(f"devices/{seed}")
    memory = f"device.capacity['{NVIDIA}'].memory.compareTo(quantity('32Gi')) >= 0"
    hopper = f"device.attributes['{NVIDIA}'].architecture == 'Hopper'"
    requests = {"one": exactly("gpu", NVIDIA), "large": exactly("gpu", NVIDIA, memory),
                "hopper": exactly("gpu", NVIDIA, hopper), "two": exactly("gpu", NVIDIA, count=2)}
    cluster = [device_class(NVIDIA, CLASSES[NVIDIA])]
    cluster += [claim_template(name, "default", {"requests": [request]}) for name, request in requests.items()]
    for index in range(nodes):
        name, model = f"node-{index:06}", "h100" if index % 4 else "a100"
        cluster.append(node(name, {ZONE: f"zone-{index % 3}"}, {"cpu": "95890m", "memory": "1100Gi", "pods": "110"}))
        gpus = [gpu(model, number, rng) for number in range(8)]
        cluster.append(resource_slice(name, NVIDIA, name, gpus, nodeName=name))
    pending = []
    for index in range(pods):
        app = rng.choice(list(requests))
        pending.append(pod(f"pod-{index:07}", app, {"cpu": "4", "memory": "32Gi"}, {}))
        use_claims(pending[-1], [{"name": "gpu", "resourceClaimTemplateName": app}])
    return Case(cluster, pending)


def openb(trace: Path, most_gpus: int = 8) -> Case:
    """The whole trace at once. A share of a GPU becomes an extended resource, counted per node."""
    gpu = "alibabacloud.com/gpu-milli"
    with open(trace / "openb_node_list_all_node.csv") as file:
        nodes = [node(row["sn"], {"gpu-model": row["model"]} if row["model"] else {},
                      {"cpu": f"{row['cpu_milli']}m", "memory": f"{row['memory_mib']}Mi", "pods": "110",
                       gpu: str(int(row["gpu"]) * 1000)}) for row in csv.DictReader(file)]
    pods = []
    with open(trace / "openb_pod_list_default.csv") as file:
        for row in csv.DictReader(file):
            if int(row["num_gpu"]) > most_gpus:
                continue
            requests = {"cpu": f"{row['cpu_milli']}m", "memory": f"{row['memory_mib']}Mi"}
            if share := int(row["num_gpu"]) * int(row["gpu_milli"]):
                requests[gpu] = str(share)
            term = {"matchExpressions": [within("gpu-model", row["gpu_spec"].split("|"))]}
            spec = {"affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term]}}}} if row["gpu_spec"] else {}
            pods.append(pod(row["name"], row["qos"].lower(), requests, spec))
    return Case(nodes, pods)
