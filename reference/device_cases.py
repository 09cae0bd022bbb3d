"""Seeded clusters with devices (Dynamic Resource Allocation).

kube-scheduler visits pools and slices in random order. So that a case is repeatable all the same, each request here
matches devices in only one of the slices that a node can reach, and each error reads the same from every node.
"""

from __future__ import annotations

import copy
import random
from typing import TypeVar

from case import Case, Object
from device_manifests import (admin_namespace, choice, claim, claim_template, device, device_class, exactly, plain_pod,
                              resource_slice, use_claims, wants)
from manifests import HOST, RACK, ZONE, manifest, within
from random_cases import ZONES

T = TypeVar("T")

LATER_GATES = ["DRAConsumableCapacity", "DRADeviceTaints", "DRAExtendedResource", "DRAPartitionableDevices"]
DEVICE_FAMILIES: dict[str, Object | None] = {"devices": None, "devices-gates": dict.fromkeys(LATER_GATES, True)}

NVIDIA, MIG, AMD, INTEL, NET = "gpu.nvidia.com", "mig.nvidia.com", "gpu.amd.com", "gpu.intel.com", "dra.net"
FPGA, SEAT, LINK = "fpga.example.com", "licence.example.com", "link.example.com"
PCIE_ROOT = "resource.kubernetes.io/pcieRoot"
CLASSES = {NVIDIA: f"device.driver == '{NVIDIA}' && device.attributes['{NVIDIA}'].type == 'gpu'",
           MIG: f"device.driver == '{NVIDIA}' && device.attributes['{NVIDIA}'].type == 'mig'",
           **{driver: f'device.driver == "{driver}"' for driver in (AMD, INTEL, NET, FPGA, SEAT, LINK)}}
MODELS = {"h100": ("NVIDIA H100 80GB HBM3", "Hopper", "9.0.0", "81559Mi"),
          "a100": ("NVIDIA A100-SXM4-40GB", "Ampere", "8.0.0", "40Gi"),
          "l4": ("NVIDIA L4", "Ada Lovelace", "8.9.0", "23034Mi")}
SLICES_OF_A_GPU = {"3g.20gb": (3, "19968Mi"), "2g.10gb": (2, "9984Mi"), "1g.5gb": (1, "4864Mi")}
GPU, ROOM, NIC = f"device.attributes['{NVIDIA}']", f"device.capacity['{NVIDIA}']", f'device.attributes["{NET}"]'
GPU_SELECTORS = [
    f"{GPU}.productName.lowerAscii().matches('^.*a100.*$')", f"{GPU}.architecture in ['Hopper', 'Ampere']",
    f"{ROOM}.memory.compareTo(quantity('40Gi')) >= 0", f"{ROOM}.memory.isGreaterThan(quantity('42949672960'))",
    f"{ROOM}.memory.isLessThan(quantity('30G'))", f"{GPU}.cudaComputeCapability.isGreaterThan(semver('8.0.0'))",
    f"{GPU}.driverVersion.compareTo(semver('570.86.15')) >= 0", f"{GPU}.driverVersion.major() == 550",
    f"{GPU}.index % 2 == 1", f"{GPU}.index >= 2 && !{GPU}.productName.contains('L4')",
    f"has({GPU}.nvlink) && {GPU}.nvlink", f"!('nvlink' in {GPU}) || {GPU}.numa == 1",
    f"cel.bind(gpu, {GPU}, gpu.brand == 'Nvidia' && gpu.productName.startsWith('NVIDIA H'))",
    f"['H100', 'L4'].exists(model, {GPU}.productName.split(' ')[1] == model)",
    f"{GPU}.architecture == 'Hopper' ? {GPU}.index > 3 : true", f"{GPU}.nvlink || {GPU}.architecture != 'Hopper'",
    "device.attributes['resource.kubernetes.io'].pcieRoot != 'pci0000:00'", f"{GPU}.productName == 'NVIDIA B200'"]
NIC_SELECTORS = [f"{NIC}.rdma == true", f"{NIC}.rdma",
                 f'{NIC}.ifName.startsWith("gpu") && {NIC}.ifName.endsWith("rdma0")',
                 f'{NIC}.rdma && int({NIC}.ifName.substring(3, 4)) >= 2', f"has({NIC}.mtu) && {NIC}.mtu > 1500"]
PRIORITIES = {"low": 0, "normal": 100, "high": 1000}


def gpu(model: str, index: int, rng: random.Random, driver_version: str = "570.86.15") -> Object:
    product, architecture, capability, memory = MODELS[model]
    return device(f"gpu-{index}", {
        "type": "gpu", "uuid": f"GPU-{rng.getrandbits(64):016x}", "index": index, "numa": index // 4, "brand": "Nvidia",
        "productName": product, "architecture": architecture, "cudaComputeCapability": {"version": capability},
        "driverVersion": {"version": driver_version}, PCIE_ROOT: f"pci0000:{index // 2 * 0x30:02x}",
    } | ({"nvlink": index != 5} if model == "h100" else {}), {"memory": memory})


def partition(whole: Object, suffix: str, profile: str) -> Object:
    size, memory = SLICES_OF_A_GPU[profile]
    return device(f"{whole['name']}-mig-{suffix}",
                  {"type": "mig", "profile": profile, "parentUUID": whole["attributes"]["uuid"]},
                  {"memory": memory, "multiprocessors": str(14 * size)})


class DeviceGenerator:
    """Odd seeds add priorities, and running pods that fill the CPUs. Every fourth has a claim with too many users."""

    def __init__(self, family: str, seed: int) -> None:
        self.rng, self.seed, self.gates = random.Random(f"{family}/{seed}"), seed, DEVICE_FAMILIES[family]
        self.cluster: list[Object] = []
        self.bursts: list[list[Object]] = []
        self.hardware: dict[str, str] = {}  # By node.
        self.free: dict[str, list[str]] = {}  # By node, the whole NVIDIA GPUs that no claim of the cluster holds.
        self.seconds = self.rng.sample(range(3600), 1000)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, *options: T) -> T:
        return self.rng.choice(options)

    def case(self) -> Case:
        self.cluster += [manifest("v1", "Namespace", "ml"), admin_namespace()]
        self.cluster += [device_class(name, expression) for name, expression in CLASSES.items()]
        if self.seed % 2:
            self.cluster += [manifest("scheduling.k8s.io/v1", "PriorityClass", name, value=value)
                             for name, value in PRIORITIES.items()]
        kinds = ["h100"] * 6 + ["a100"] * 5 + ["l4"] * 3 + ["amd", "intel", "cpu"] * 2
        kinds += self.rng.choices(kinds, k=self.rng.randint(6, 12))
        for kind, number in zip(kinds, self.rng.sample(range(1000), len(kinds))):
            self.add_node(f"node-{number}", kind)
        self.add_network_pools()
        self.add_running_pods()
        makers = [self.whole_gpus] * 8 + [self.aligned, self.partitions, self.alternatives, self.several_claims] * 3
        for index, maker in enumerate(makers + [self.other_vendor, self.every_device] * 2 + [list] * 6):
            self.add_app(f"app{index}", maker(), self.rng.randint(2, 7))
        self.add_shared_claims()
        self.add_monitors()
        self.add_corners()
        if self.gates:
            self.add_later_features()
        self.rng.shuffle(self.bursts)
        return Case(self.cluster, [pod for burst in self.bursts for pod in burst], gates=self.gates)

    # The cluster.

    def add_bare_node(self, name: str, kind: str, taint: str | None = None) -> Object:
        cpus = {"h100": 48, "l4": 8}.get(kind, self.pick(16, 32))
        node = manifest("v1", "Node", name, spec={"taints": [{"key": taint, "effect": "NoSchedule"}]} if taint else {},
                        status={"capacity": {"cpu": str(cpus), "memory": f"{cpus * self.pick(4, 8)}Gi", "pods": "110"}})
        node["metadata"]["labels"] = {HOST: name, ZONE: self.pick(*ZONES), RACK: f"rack-{self.rng.randrange(5)}",
                                      "hardware": kind}
        self.cluster.append(node)
        return node

    def publish(self, node: str, driver: str, devices: list[Object], suffix: str = "", generation: int = 1,
                slices: int = 1, **fields: object) -> None:
        self.cluster.append(resource_slice(f"{node}-{driver}{suffix}", driver, node, devices, generation, slices,
                                           nodeName=node, **fields))

    def add_node(self, name: str, kind: str) -> None:
        self.add_bare_node(name, kind)
        self.hardware[name] = kind
        if kind in MODELS:
            self.add_nvidia_pool(name, kind)
        if kind in ("h100", "a100") and self.chance(0.85):
            nics = [device(f"gpu{n}rdma0", {f"{NET}/ifName": f"gpu{n}rdma0", f"{NET}/rdma": True, f"{NET}/mtu": 8896,
                                            PCIE_ROOT: f"pci0000:{n * 0x30:02x}"})
                    for n in self.rng.sample(range(4), self.pick(2, 3, 4, 4))]
            self.publish(name, NET, [device("eth1", {f"{NET}/ifName": "eth1", f"{NET}/rdma": False}), *nics])
        if kind == "amd":
            self.publish(name, AMD, [device(f"gpu-{n}-{128 + n}", {
                "type": "amdgpu-partition" if n > 1 else "amdgpu", "productName": "AMD_Instinct_MI300X", "cardIndex": n,
            }, {"memory": "24Gi" if n > 1 else "192Gi", "computeUnits": "38" if n > 1 else "304"}) for n in range(6)])
        if kind == "intel":
            self.publish(name, INTEL, [device(f"0000-0{n}-00-0-0x56c0", {
                "family": self.pick("Flex", "Arc Pro"), "sriov": n == 1,
            }, {"memory": self.pick("14248Mi", "6Gi"), "millicores": "1k"}) for n in range(3)])

    def add_nvidia_pool(self, node: str, model: str) -> None:
        version = self.pick("550.163.1", "570.86.15", "580.65.6")
        count = {"h100": 8, "a100": 6, "l4": self.pick(1, 2)}[model]
        gpus = [gpu(model, index, self.rng, version) for index in range(count)]
        parts = []
        for whole in [gpus.pop(), gpus.pop()] if model == "a100" and self.chance(0.7) else []:
            layout = self.pick(["3g.20gb", "2g.10gb", "1g.5gb", "1g.5gb"], ["1g.5gb"] * 5, ["3g.20gb"] * 2)
            parts += [partition(whole, str(n), profile) for n, profile in enumerate(layout)]
        if self.chance(0.4):  # The order of a slice counts, not that of the names.
            self.rng.shuffle(gpus)
            self.rng.shuffle(parts)
        groups = [gpus, parts] if parts and self.chance(0.5) else [gpus + parts]
        for index, devices in enumerate(groups):
            self.publish(node, NVIDIA, devices, f"-{index + 1}", generation=7, slices=len(groups))
        if self.chance(0.2):  # Left over from an earlier generation.
            stale = [gpu("h100", index, self.rng) for index in (0, 9)]
            self.publish(node, NVIDIA, stale, self.pick("-0", "-9"), generation=6)
        self.free[node] = [whole["name"] for whole in gpus]

    def add_network_pools(self) -> None:
        for rack in self.rng.sample(range(5), 3):
            terms = [within(RACK, [f"rack-{rack}"])] + [within("hardware", ["l4"], "NotIn")] * (rack % 2)
            boards = [device(f"board-{n}", {"bitstream": self.pick("video", "crypto"),
                                            "firmware": {"version": self.pick("2.1.0", "2.1.0-rc.1")}})
                      for n in range(self.rng.randint(3, 6))]
            self.cluster.append(resource_slice(f"fpga-rack-{rack}", FPGA, f"racks/{rack}", boards,
                                               nodeSelector={"nodeSelectorTerms": [{"matchExpressions": terms}]}))
        seats = [device(f"seat-{n}", {"edition": self.pick("standard", "pro")}) for n in range(self.rng.randint(8, 14))]
        self.cluster.append(resource_slice("licences", SEAT, "site", seats, allNodes=True))

    def allocated(self, name: str, node: str, count: int, holders: list[Object]) -> Object:
        """A claim in the namespace ml that holds whole GPUs of a node."""
        taken = [self.free[node].pop(self.rng.randrange(len(self.free[node]))) for _ in range(count)]
        held = claim(name, "ml", wants(exactly("gpu", NVIDIA, count=count)))
        held["metadata"]["finalizers"] = ["resource.kubernetes.io/delete-protection"]
        held["status"] = {"allocation": {
            "devices": {"results": [{"request": "gpu", "driver": NVIDIA, "pool": node, "device": it} for it in taken]},
            "nodeSelector": {"nodeSelectorTerms": [{"matchFields": [within("metadata.name", [node])]}]}}}
        if holders:
            users = [pod["metadata"]["name"] for pod in holders]
            held["status"]["reservedFor"] = [{"resource": "pods", "name": user, "uid": f"uid-{user}"} for user in users]
        self.cluster.append(held)
        return held

    def running_pod(self, name: str, node: str) -> Object:
        cpus = self.pick(*{"h100": (6, 10, 14), "l4": (1, 2)}.get(self.hardware[node], (3, 5))) if self.seed % 2 else 1
        pod, second = plain_pod(name, "ml", {"cpu": str(cpus), "memory": "2Gi"}, nodeName=node), self.seconds.pop()
        pod["status"] = {"phase": "Running", "startTime": f"2026-01-01T00:{second // 60:02}:{second % 60:02}Z"}
        if self.seed % 2:
            pod["spec"]["priorityClassName"] = self.pick("low", "low", "normal")
        self.cluster.append(pod)
        return pod

    def add_running_pods(self) -> None:
        self.cluster.append(claim_template("one-gpu", "ml", wants(exactly("gpu", NVIDIA, count=1))))
        for node in self.hardware:
            for index in range(self.rng.randint(3, 4) if self.seed % 2 else self.rng.randint(0, 2)):
                pod = self.running_pod(name := f"running-{node}-{index}", node)
                if self.free.get(node) and self.chance(0.4):
                    metadata = self.allocated(f"{name}-gpu-b7x2k", node, 1, [pod])["metadata"]
                    metadata["annotations"] = {"resource.kubernetes.io/pod-claim-name": "gpu"}
                    metadata["ownerReferences"] = [
                        {"apiVersion": "v1", "kind": "Pod", "name": name, "uid": f"uid-{name}", "controller": True}]
                    use_claims(pod, [{"name": "gpu", "resourceClaimTemplateName": "one-gpu"}])
                    pod["status"]["resourceClaimStatuses"] = [{"name": "gpu", "resourceClaimName": metadata["name"]}]

    # What an app claims. Counts stay small ahead of another request, since upstream tries every permutation.

    def gpu_selectors(self) -> list[str]:
        return self.rng.sample(GPU_SELECTORS, self.pick(0, 1, 1, 1, 2))

    def whole_gpus(self) -> list[Object]:
        counts: list[Object] = [{}, {}, {}, {"count": 1}, {"count": 2}, {"count": 2, "allocationMode": "ExactCount"},
                                {"count": 3}]
        count = self.pick(*counts)
        return [wants(exactly("gpu", NVIDIA, *self.gpu_selectors(), **count),
                      same=self.pick(None, None, f"{NVIDIA}/numa", PCIE_ROOT))]

    def aligned(self) -> list[Object]:
        requests = [exactly("gpu", NVIDIA, count=self.pick(1, 1, 2)), exactly("nic", NET, self.pick(*NIC_SELECTORS))]
        self.rng.shuffle(requests)
        if self.chance(0.3):
            return [wants(*requests, exactly("management", NET), same=PCIE_ROOT, among=["gpu", "nic"])]
        return [wants(*requests, same=PCIE_ROOT)]

    def partitions(self) -> list[Object]:
        options = [*(f"{GPU}.profile == '{profile}'" for profile in SLICES_OF_A_GPU), "true",
                   f"{ROOM}.multiprocessors.isGreaterThan(quantity('20'))"]
        requests = [exactly(f"part-{n}", MIG, self.pick(*options)) for n in range(self.rng.randint(1, 3))]
        return [wants(*requests, same=self.pick(None, f"{NVIDIA}/parentUUID"))]

    def alternatives(self) -> list[Object]:
        options = [choice("hopper", NVIDIA, f"{GPU}.architecture == 'Hopper'"), choice("amd", AMD), choice("mig", MIG),
                   choice("pair", NVIDIA, *self.gpu_selectors(), count=2), choice("too-many", NVIDIA, count=33),
                   choice("all-l4", NVIDIA, f"{GPU}.productName.endsWith('L4')", allocationMode="All"),
                   choice("all-even", NVIDIA, f"{GPU}.index % 2 == 0", allocationMode="All")]
        request: Object = {"name": "gpu", "firstAvailable": self.rng.sample(options, self.rng.randint(2, 4))}
        named = [f"gpu/{it['name']}" for it in request["firstAvailable"] if it["name"] in ("hopper", "pair")]
        if named and self.chance(0.5) and all("allocationMode" not in option for option in request["firstAvailable"]):
            return [wants(request, exactly("nic", NET, NIC_SELECTORS[0]), same=PCIE_ROOT, among=["nic", *named])]
        return [wants(request)]

    def several_claims(self) -> list[Object]:
        board = exactly("board", FPGA, self.pick(f"device.attributes['{FPGA}'].bitstream == 'video'",
                                                 f"!device.attributes['{FPGA}'].firmware.isLessThan(semver('2.1.0'))"))
        seat = exactly("seat", SEAT, self.pick("true", f"device.attributes['{SEAT}'].edition == 'pro'"))
        anyone, low = exactly("any", NVIDIA), exactly("low", NVIDIA, f"{GPU}.index < 2")  # The first may have to yield.
        return self.pick([wants(anyone), wants(low)], [wants(anyone, low)], [wants(seat), wants(anyone)],
                         [wants(board), wants(seat)], [wants(board, anyone), {}], [wants(board)])

    def other_vendor(self) -> list[Object]:
        return [wants(self.pick(
            exactly("gpu", AMD, f'device.attributes["{AMD}"].type == "amdgpu-partition"', count=2),
            exactly("gpu", AMD, f'device.capacity["{AMD}"].computeUnits.asInteger() > 100'),
            exactly("gpu", INTEL, f'device.capacity["{INTEL}"].memory.compareTo(quantity("8Gi")) >= 0'),
            exactly("gpu", INTEL, f'device.attributes["{INTEL}"].family.startsWith("Arc")')))]

    def every_device(self) -> list[Object]:
        return [wants(self.pick(exactly("gpus", NVIDIA, allocationMode="All"),
                                exactly("gpus", INTEL, allocationMode="All"),
                                exactly("gpus", NVIDIA, f"{GPU}.numa == 1", allocationMode="All"),
                                exactly("gpus", NVIDIA, count=self.pick(4, 8))))]

    # The pods to place.

    def add_pods(self, app: str, replicas: int, uses: list[Object], namespace: str = "ml", light: bool = False,
                 **spec: object) -> list[Object]:
        """A light pod asks for no CPU or memory, and has no rules but those in `spec`."""
        requests = {"cpu": self.pick("500m", "1", "2", "4", "7"), "memory": self.pick("1Gi", "4Gi", "12Gi")}
        template = plain_pod(app, namespace, {} if light else requests, **spec)
        template["metadata"]["labels"] = {"app": app}
        if uses:
            use_claims(template, uses)
        if not light and self.seed % 2:
            template["spec"]["priorityClassName"] = self.pick(*PRIORITIES, "high")
        if not light and self.chance(0.3):
            template["spec"]["topologySpreadConstraints"] = [{
                "maxSkew": 1, "topologyKey": self.pick(ZONE, RACK), "labelSelector": {"matchLabels": {"app": app}},
                "whenUnsatisfiable": self.pick("DoNotSchedule", "ScheduleAnyway")}]
        if not light and self.chance(0.12):
            template["spec"].setdefault("nodeSelector", {ZONE: self.pick(*ZONES)})
        pods = [copy.deepcopy(template) for _ in range(replicas)]
        for index, pod in enumerate(pods):
            pod["metadata"]["name"] = f"{app}-{index}"
        cut = self.rng.randint(1, replicas)
        self.bursts += [pods[:cut], pods[cut:]]
        return pods

    def templates(self, app: str, claims: list[Object], namespace: str = "ml") -> list[Object]:
        self.cluster += [claim_template(f"{app}-{index}", namespace, devices) for index, devices in enumerate(claims)]
        return [{"name": name, "resourceClaimTemplateName": f"{app}-{index}"}
                for index, name in enumerate(["main", "extra"][:len(claims)])]

    def add_app(self, app: str, claims: list[Object], replicas: int) -> None:
        namespace = self.pick("default", "ml")
        self.add_pods(app, replicas, self.templates(app, claims, namespace), namespace)

    def add_shared_claims(self) -> None:
        def use(name: str) -> list[Object]:
            own = self.templates(name, [wants(exactly("gpu", NVIDIA))]) if self.chance(0.3) else []
            return [{"name": "shared", "resourceClaimName": name}, *own]

        board, seat = exactly("board", FPGA), exactly("seat", SEAT)
        for index, devices in enumerate([wants(exactly("gpu", NVIDIA)), wants(board), wants(seat), wants(seat, board),
                                         *self.aligned()]):
            self.cluster.append(claim(name := f"shared{index}", "ml", devices))
            self.add_pods(name, self.rng.randint(2, 6), use(name))
        roomy = self.rng.sample([node for node, free in self.free.items() if len(free) > 2], 5)
        for index, node in enumerate(roomy):  # Allocated already: the first two are in use, the others idle.
            users = self.rng.randint(1, 2) if index < 2 else 0
            holders = [self.running_pod(f"holder{index}-{n}", node) for n in range(users)]
            self.allocated(name := f"held{index}", node, self.pick(1, 2), holders)
            for holder in holders:
                use_claims(holder, [{"name": "shared", "resourceClaimName": name}])
            elsewhere: Object = {"nodeSelector": {"hardware": "a100" if self.hardware[node] == "h100" else "h100"}}
            if index < 4:  # An idle claim on the wrong node is deallocated; one in use is not.
                self.add_pods(name, self.rng.randint(1, 4), use(name), **(elsewhere if index % 2 else {}))
        if self.seed % 4 == 0:
            self.cluster.append(claim("crowded", "ml", {}))
            self.add_pods("crowd", 258, [{"name": "shared", "resourceClaimName": "crowded"}], light=True)

    def add_monitors(self) -> None:
        watched = exactly("watched", NVIDIA, count=2, adminAccess=True)
        for index, devices in enumerate([wants(exactly("gpus", NVIDIA, allocationMode="All", adminAccess=True)),
                                         wants(watched, exactly("own", NVIDIA))]):
            self.add_pods(app := f"monitor{index}", 3, self.templates(app, [devices], "monitoring"), "monitoring")

    def add_corners(self) -> None:
        """Single pods, most of which fail, some pinned to nodes that a taint keeps all others from."""
        def single(app: str, devices: Object, node: str | None = None) -> None:
            pinned: Object = {"nodeSelector": {HOST: node}, "tolerations": [{"operator": "Exists"}]} if node else {}
            self.add_pods(app, 1, self.templates(app, [devices]), light=True, **pinned)

        for node in ("node-incomplete", "node-invalid"):
            self.add_bare_node(node, "a100", taint="maintenance")
            self.publish(node, NVIDIA, [gpu("a100", index, self.rng) for index in range(2)], slices=2)
        self.publish("node-invalid", NVIDIA, [gpu("a100", 1, self.rng)], "-again", slices=2)
        single("incomplete-one", wants(exactly("gpu", NVIDIA)), "node-incomplete")
        single("incomplete-all", wants(exactly("seats", SEAT, allocationMode="All")), "node-incomplete")
        single("invalid-one", wants(exactly("gpu", NVIDIA)), "node-invalid")
        single("invalid-all", wants(exactly("gpus", NVIDIA, allocationMode="All")), "node-invalid")
        self.add_bare_node("node-spare", "h100", taint="maintenance")
        self.publish("node-spare", NVIDIA, [gpu("h100", index, self.rng) for index in range(8)])
        for index, first in enumerate([choice("first", NVIDIA, "false"),
                                       choice("first", NVIDIA, "false", allocationMode="All"),
                                       choice("first", NVIDIA, f"{GPU}.index == 0", count=2)]):
            second = choice("second", NVIDIA, f"{GPU}.index / 3 == {index // 2 + 1}", allocationMode="All")
            single(f"second-all{index}", wants({"name": "gpus", "firstAvailable": [first, second]}), "node-spare")
        single("no-class", wants(exactly("gpu", "tpu.example.com")))
        options = [choice("a", NVIDIA), choice("b", "tpu.example.com")]
        single("no-second-class", wants({"name": "gpu", "firstAvailable": options}))
        single("no-key", wants(exactly("gpu", NVIDIA, "true", f"{GPU}.model == 'H100'")))
        single("too-many", wants(exactly("some", NVIDIA, count=20), exactly("more", SEAT, count=13)))
        self.cluster.append(device_class("careless", f"{GPU}.vendor == 'nvidia'"))
        single("careless-class", wants(exactly("gpu", "careless")))
        unlike = wants(exactly("gpus", NVIDIA, allocationMode="All", adminAccess=True), same=f"{NVIDIA}/numa")
        self.add_pods("all-unlike", 1, self.templates("all-unlike", [unlike], "monitoring"), "monitoring", light=True,
                      nodeSelector={HOST: next(iter(self.hardware))})
        self.cluster.append(leaving := claim("leaving", "ml", wants(exactly("gpu", NVIDIA))))
        leaving["metadata"] |= {"finalizers": ["example.com/hold"], "deletionTimestamp": "2026-01-02T00:00:00Z"}
        self.add_pods("claim-leaving", 1, [{"name": "gpu", "resourceClaimName": "leaving"}])
        self.add_pods("no-claim", 1, [{"name": "gpu", "resourceClaimName": "absent"}])
        self.add_pods("no-template", 1, [{"name": "gpu", "resourceClaimTemplateName": "absent"}])

    def add_later_features(self) -> None:
        """What 1.36 turns on, used only in ways that stay clear of the faults of its alpha code in 1.34."""
        self.add_device_taints()
        for index in range(3):
            self.add_partitionable_node(f"node-dynamic-{index}")
        for index in range(2):
            self.add_app(f"dynamic{index}", self.partitions(), 4)
        for node in self.rng.sample(list(self.hardware), 4):
            policy = self.pick({"default": "1G", "validRange": {"min": "1G", "max": "21G", "step": "2G"}},
                               {"default": "5G", "validValues": ["5G", "10G", "25G"]}, None)
            self.publish(node, LINK, [{"name": "uplink", "allowMultipleAllocations": True, "capacity": {
                "bandwidth": {"value": "40G"} | ({"requestPolicy": policy} if policy else {})}}])
        for index, amount in enumerate(["500M", "6G", "22G", "30G", None]):
            share = {"capacity": {"requests": {"bandwidth": amount}}} if amount else {}
            self.add_app(f"link{index}", [wants(exactly("link", LINK, "device.allowMultipleAllocations", **share))], 4)
        whole_gpus = next(obj for obj in self.cluster if obj["metadata"]["name"] == NVIDIA)
        whole_gpus["spec"]["extendedResourceName"] = "nvidia.com/gpu"
        for index in range(2):  # These have a device plugin instead of a driver.
            self.add_bare_node(f"node-plugin-{index}", "a100")["status"]["capacity"]["nvidia.com/gpu"] = "2"
        for index, resource in enumerate(["nvidia.com/gpu"] * 3 + ["example.com/unmapped"]):
            for pod in self.add_pods(f"extended{index}", 4, []):
                pod["spec"]["containers"][0]["resources"]["limits"] = {resource: str(index % 2 + 1)}

    def add_device_taints(self) -> None:
        for published in (obj["spec"] for obj in self.cluster if obj["kind"] == "ResourceSlice"):
            for entry in published["devices"]:
                if published["driver"] == NVIDIA and self.chance(0.12):
                    entry["taints"] = [
                        {"key": "example.com/ecc", "value": self.pick("corrected", "fatal"), "effect": "NoSchedule"}]
        for index, node in enumerate(self.rng.sample(list(self.free), 2)):
            self.cluster.append(manifest("resource.k8s.io/v1alpha3", "DeviceTaintRule", f"drain-{index}", spec={
                "deviceSelector": {"driver": NVIDIA, "pool": node} | ({"device": "gpu-0"} if index else {}),
                "taint": {"key": "example.com/drain", "effect": "NoSchedule"}}))
        for index, toleration in enumerate([{"operator": "Exists"}, {"key": "example.com/ecc", "value": "corrected"},
                                            {"key": "example.com/drain", "operator": "Exists", "effect": "NoExecute"}]):
            self.add_app(f"tolerant{index}", [wants(exactly("gpu", NVIDIA, tolerations=[toleration]))], 5)

    def add_partitionable_node(self, name: str) -> None:
        """One GPU, offered whole and in overlapping parts, all of which draw on the same counters."""
        def drawing(entry: Object, first: int, count: int) -> Object:
            return entry | {"consumesCounters": [{"counterSet": "gpu-0", "counters": {
                f"slice-{n}": {"value": "1"} for n in range(first, first + count)}}]}

        self.add_bare_node(name, "a100")
        whole = gpu("a100", 0, self.rng)
        parts = [drawing(partition(whole, f"{size}-{first}", profile), first, size)
                 for profile, (size, _) in SLICES_OF_A_GPU.items() for first in range(0, 8 - size, size)]
        self.publish(name, NVIDIA, [drawing(whole, 0, 7), *parts], sharedCounters=[
            {"name": "gpu-0", "counters": {f"slice-{n}": {"value": "1"} for n in range(7)}}])
