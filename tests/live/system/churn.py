"""A small cluster whose pods and nodes come and go, with the parts of the kubelet that the scheduler can see."""

from __future__ import annotations

import collections
import copy
import random
from dataclasses import dataclass, field

from case import Object
from control_plane import collection
from live_case import PODS, node, node_of, pod
from manifests import HOST, REQUIRED
from objects import (DEVICE_CLAIMS, RESOURCE_API, assert_no_device_is_given_twice, claim, claimant, device_class,
                     device_slice, devices_of, member, resource_claim, storage_class, volume)
from plane import Plane

NODES = 6
NODE_MILLICORES = 4000
MOST_WORKLOADS = 24  # They ask for a little more than the nodes have.


@dataclass
class Inventory:
    """What was made and not yet deleted, oldest first, as paths."""

    workloads: collections.deque[list[str]] = field(default_factory=collections.deque)
    nodes: collections.deque[str] = field(default_factory=collections.deque)
    deleted_nodes: set[str] = field(default_factory=set)


def millicores(obj: Object) -> int:
    text = obj["spec"]["containers"][0]["resources"]["requests"]["cpu"]
    return int(text[:-1]) if text.endswith("m") else 1000 * int(text)


class Churn:
    def __init__(self, plane: Plane, rng: random.Random) -> None:
        self.plane, self.rng = plane, rng
        self.inventory = self._backup = Inventory()
        self.made: collections.Counter[str] = collections.Counter()
        self.bound: set[str] = set()
        self.preempted: set[str] = set()
        self._serial = 0
        plane.create(storage_class("soak", "kubernetes.io/no-provisioner"))
        plane.create(device_class())
        for _ in range(NODES):
            self._add_node()

    def step(self) -> None:
        make = self.rng.choice([self._plain, self._plain, self._apart, self._urgent, self._gang, self._with_volume,
                                self._with_device, self._with_device, self._too_large])
        objects = make(self._name(make.__name__.strip("_").replace("_", "-")))
        for obj in objects:
            self.plane.create(obj)
        self.made.update(obj["kind"] for obj in objects)
        self.inventory.workloads.append([f"{collection(obj)}/{obj['metadata']['name']}" for obj in objects])
        if len(self.inventory.workloads) > MOST_WORKLOADS:
            self._delete_oldest_workload()
        if self.rng.random() < 0.05:
            self._add_node()
            self._delete_oldest_node()
        self.check_and_collect()

    def check_and_collect(self) -> None:
        """Asserts what must hold at every moment. Ends the pods that terminate or have lost their node."""
        residents = collections.defaultdict(list)
        for each in self.plane.call("GET", PODS)["items"]:
            if not (host := node_of(each)):
                continue
            residents[host].append(each)
            self.bound.add(each["metadata"]["uid"])
            if "deletionTimestamp" in each["metadata"]:
                self.preempted.add(each["metadata"]["uid"])
            if "deletionTimestamp" in each["metadata"] or host in self.inventory.deleted_nodes:
                self.plane.delete(f"{PODS}/{each['metadata']['name']}")
        assert_no_device_is_given_twice(self.plane.call("GET", DEVICE_CLAIMS)["items"])
        for host, pods in residents.items():
            assert host in self.inventory.nodes or host in self.inventory.deleted_nodes, f"{host} was lost in a restore"
            assert sum(map(millicores, pods)) <= NODE_MILLICORES, f"{host} is overfull"
            assert sum(each["metadata"]["labels"]["app"] == "apart" for each in pods) <= 1, f"{host}: anti-affinity"

    def has_devices_only_where_they_are_used(self) -> bool:
        """Whether each bound pod's claim has a device of its node, and no claim keeps one for a pod that is gone."""
        pods = self.plane.call("GET", PODS)["items"]
        claims = {each["metadata"]["name"]: each for each in self.plane.call("GET", DEVICE_CLAIMS)["items"]}
        uids = {each["metadata"]["uid"] for each in pods}
        users = [{user["uid"] for user in each["status"].get("reservedFor", [])}
                 for each in claims.values() if devices_of(each)]
        return all(each and each <= uids for each in users) and all(
            devices_of(claims[entry["resourceClaimName"]]) == [(node_of(each), "gpu-0")]
            for each in pods if node_of(each) for entry in each["spec"].get("resourceClaims", []))

    def back_up(self) -> None:
        self.plane.back_up()
        self._backup = copy.deepcopy(self.inventory)
        self._add_node()  # An empty node, which the restore will lose.
        self._delete_oldest_node()

    def restore(self) -> None:
        self.plane.restore()
        self.inventory = self._backup

    def clear(self) -> None:
        while self.inventory.workloads:
            self._delete_oldest_workload()
        while self.inventory.nodes:
            self._delete_oldest_node()

    def _name(self, prefix: str) -> str:
        self._serial += 1
        return f"{prefix}-{self._serial}"

    def _add_node(self) -> None:
        self.inventory.nodes.append(name := self._name("node"))
        self.plane.create(node(name, f"{NODE_MILLICORES}m"))
        self.plane.create(device_slice(name, 1))
        self.made["Node"] += 1

    def _delete_oldest_node(self) -> None:
        self.inventory.deleted_nodes.add(name := self.inventory.nodes.popleft())
        self.plane.delete(f"/api/v1/nodes/{name}")
        self.plane.delete(f"/apis/{RESOURCE_API}/resourceslices/{name}")

    def _delete_oldest_workload(self) -> None:
        for path in reversed(self.inventory.workloads.popleft()):
            self.plane.delete(path)

    def _plain(self, name: str) -> list[Object]:
        return [pod(name, f"{self.rng.randrange(500, 2500, 100)}m")]

    def _apart(self, name: str) -> list[Object]:
        term = {"labelSelector": {"matchLabels": {"app": "apart"}}, "topologyKey": HOST}
        return [pod(name, "500m", "apart", affinity={"podAntiAffinity": {REQUIRED: [term]}})]

    def _urgent(self, name: str) -> list[Object]:
        return [pod(name, "3", priorityClassName="system-cluster-critical")]

    def _gang(self, name: str) -> list[Object]:
        return [member(f"{name}-{index}", 3, gang=name) for index in range(3)]

    def _with_volume(self, name: str) -> list[Object]:
        asked = claim(name)
        asked["spec"]["storageClassName"] = "soak"
        return [volume(name, self.rng.choice(self.inventory.nodes), storageClassName="soak"), asked,
                pod(name, "200m", volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": name}}])]

    def _with_device(self, name: str) -> list[Object]:
        users = range(self.rng.randint(1, 2))
        return [resource_claim(name), *(claimant(f"{name}-{index}", name, "200m") for index in users)]

    def _too_large(self, name: str) -> list[Object]:
        return [pod(name, "64")]
