"""Seeded clusters for what the `volumes` family lacks: provisioning, pools, in-tree disks and exclusive use."""

from __future__ import annotations

import random

from case import Case, Object
from manifests import HOST, ZONE, manifest, node, pod, priority_class, within
from preemption_cases import running

BETA_ZONE, BETA_REGION = "failure-domain.beta.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/region"
ZONES = ["eu-west1-a", "eu-west1-b", "eu-west1-c"]
DRIVER, EBS, GCE, PORTWORX = "disk.example.com", "ebs.csi.aws.com", "pd.csi.storage.gke.io", "pxd.portworx.com"
IN_TREE_DRIVERS = [EBS, GCE, PORTWORX, "disk.csi.azure.com", "cinder.csi.openstack.org"]
IN_TREE_PLUGINS = [f"kubernetes.io/{name}" for name in ("aws-ebs", "gce-pd", "portworx-volume", "cinder")]
STORAGE = "storage.k8s.io/v1"


def claim_spec(storage_class: str, size: str = "1Gi", mode: str = "ReadWriteOnce") -> Object:
    return {"accessModes": [mode], "storageClassName": storage_class, "resources": {"requests": {"storage": size}}}


def affinity(*requirements: Object) -> Object:
    return {"nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": list(requirements)}]}}}


class Storage:
    """Collects the objects of one case."""

    def __init__(self, family: str, seed: int) -> None:
        self.rng = random.Random(f"{family}/{seed}")
        self.cluster: list[Object] = []
        self.nodes: list[str] = []
        self.serial = 0

    def name(self, prefix: str) -> str:
        self.serial += 1
        return f"{prefix}-{self.serial}"

    def add_node(self, labels: Object, drivers: list[str], limits: tuple[int, int], cpus: int = 16) -> None:
        name = f"node-{len(self.nodes)}"
        self.nodes.append(name)
        self.cluster.append(node(name, labels, {"cpu": str(cpus), "memory": "64Gi", "pods": "110"}))
        if not drivers:
            return
        entries = [{"name": driver, "nodeID": name, "allocatable": {"count": self.rng.randint(*limits)}}
                   for driver in drivers]
        csi_node = manifest(STORAGE, "CSINode", name, spec={"drivers": entries})
        marked = ",".join(plugin for plugin in IN_TREE_PLUGINS if self.rng.random() < 0.6)
        csi_node["metadata"]["annotations"] = {"storage.alpha.kubernetes.io/migrated-plugins": marked}
        self.cluster.append(csi_node)

    def add_class(self, name: str, provisioner: str, **fields: object) -> None:
        self.cluster.append(manifest(STORAGE, "StorageClass", name, None, provisioner=provisioner,
                                     volumeBindingMode="WaitForFirstConsumer", **fields))

    def add_volume(self, spec: Object, labels: Object | None = None) -> Object:
        # No two sizes are equal: between equal volumes the choice upstream is random.
        name, size = self.name("pv"), self.rng.choice([1, 2, 4, 8]) * 1024 + self.serial
        volume = manifest("v1", "PersistentVolume", name,
                          spec={"accessModes": ["ReadWriteOnce"], "capacity": {"storage": f"{size}Mi"}} | spec)
        volume["metadata"]["labels"] = labels or {}
        self.cluster.append(volume)
        return volume

    def csi(self, driver: str = DRIVER) -> Object:
        return {"csi": {"driver": driver, "volumeHandle": self.name("vol")}}

    def add_claim(self, spec: Object, annotations: Object | None = None) -> Object:
        """Returns the pod's volume."""
        claim = manifest("v1", "PersistentVolumeClaim", self.name("claim"), "default", spec=spec)
        claim["metadata"]["annotations"] = annotations or {}
        self.cluster.append(claim)
        return {"persistentVolumeClaim": {"claimName": claim["metadata"]["name"]}}

    def add_bound(self, spec: Object, labels: Object | None = None, mode: str = "ReadWriteOnce") -> Object:
        volume = self.add_volume(spec | {"accessModes": [mode]}, labels)
        source = self.add_claim(claim_spec("", mode=mode) | {"volumeName": volume["metadata"]["name"]},
                                {"pv.kubernetes.io/bind-completed": "yes"})
        volume["spec"]["claimRef"] = {"namespace": "default", "name": source["persistentVolumeClaim"]["claimName"]}
        volume["status"] = self.cluster[-1]["status"] = {"phase": "Bound"}
        return source

    def pod(self, prefix: str, sources: list[Object], cpu: str = "500m", **spec: object) -> Object:
        distinct = [source for index, source in enumerate(sources) if source not in sources[:index]]
        volumes = [{"name": f"v{index}"} | source for index, source in enumerate(distinct)]
        return pod(self.name(prefix), prefix, {"cpu": cpu}, {"volumes": volumes} | spec)


def provisioning(seed: int) -> Case:
    """Claims that are provisioned, under allowed topologies, storage capacity and limits."""
    storage = Storage("provisioning", seed)
    rng = storage.rng
    for index in range(9):
        storage.add_node({ZONE: ZONES[index % 3]}, [DRIVER, EBS, "lvm.example.com"], (1, 5))
    topology = [{"matchLabelExpressions": [{"key": ZONE, "values": [zone]}]} for zone in rng.sample(ZONES, 2)]
    storage.add_class("anywhere", DRIVER)
    storage.add_class("zonal", DRIVER, allowedTopologies=topology)
    storage.add_class("in-tree", "kubernetes.io/aws-ebs", allowedTopologies=topology[:1])
    storage.add_class("lvm", "lvm.example.com")
    storage.add_class("zonal-lvm", "lvm.example.com", allowedTopologies=topology)
    storage.cluster.append(manifest(STORAGE, "CSIDriver", "lvm.example.com", spec={"storageCapacity": True}))
    places: list[Object] = [{"nodeTopology": {"matchLabels": {HOST: name}}} for name in storage.nodes]
    places += [{"nodeTopology": {"matchExpressions": [within(ZONE, ZONES[:2], "NotIn")]}}, {}]
    for place in places:
        sizes = {field: f"{rng.choice([1, 2, 4, 6])}Gi" for field in ("capacity", "maximumVolumeSize")
                 if rng.random() < 0.7}
        storage.cluster.append(manifest(STORAGE, "CSIStorageCapacity", storage.name("room"), "default",
                                        storageClassName=rng.choice(["lvm", "lvm", "zonal-lvm"]), **place, **sizes))

    def spec() -> Object:
        return claim_spec(rng.choice(["anywhere", "zonal", "in-tree", "lvm", "lvm", "zonal-lvm"]),
                          f"{rng.choice([1, 2, 4, 5, 7])}Gi")

    shared = [storage.add_claim(spec()) for _ in range(4)]
    shared.append(storage.add_claim(spec(), {"volume.kubernetes.io/selected-node": rng.choice(storage.nodes)}))

    def source() -> Object:
        style = rng.choice(["own", "own", "shared", "ephemeral"])
        if style == "ephemeral":
            return {"ephemeral": {"volumeClaimTemplate": {"spec": spec()}}}
        return storage.add_claim(spec()) if style == "own" else rng.choice(shared)

    pods = [storage.pod("app", [source() for _ in range(rng.randint(1, 2))], rng.choice(["500m", "3"]))
            for _ in range(50)]
    # No provisioner runs, so the scheduler must not wait for one.
    return Case(storage.cluster, pods, {
        "apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
        "profiles": [{"plugins": {"preBind": {"disabled": [{"name": "VolumeBinding"}]}}}]})


def pools(seed: int) -> Case:
    """Delayed claims that compete for free volumes, which reach one node, a zone or all."""
    storage = Storage("pools", seed)
    rng = storage.rng
    for index in range(9):
        storage.add_node({ZONE: ZONES[index % 3]}, [DRIVER], (2, 6))
    storage.add_class("pool", "kubernetes.io/no-provisioner")

    def add_free() -> None:
        place = rng.choice([affinity(within(HOST, [rng.choice(storage.nodes)]))] * 3 + [
            affinity(within(ZONE, [rng.choice(ZONES)])), affinity(within(ZONE, [rng.choice(ZONES)], "NotIn")), {}])
        labels = {"speed": rng.choice(["fast", "slow"])} | ({ZONE: rng.choice(ZONES)} if rng.random() < 0.2 else {})
        storage.add_volume(storage.csi() | place | {
            "storageClassName": "pool", "volumeMode": rng.choice(["Filesystem"] * 5 + ["Block"]),
            "accessModes": rng.choice([["ReadWriteOnce"], ["ReadWriteOnce", "ReadWriteMany"]])}, labels)

    def spec() -> Object:
        extra: list[Object] = [{}, {}, {}, {"volumeMode": "Block"}, {"selector": {"matchLabels": {"speed": "fast"}}}]
        return claim_spec("pool", f"{rng.choice([1, 2, 4, 8])}Gi",
                          rng.choice(["ReadWriteOnce"] * 3 + ["ReadWriteMany"])) | rng.choice(extra)

    for _ in range(45):
        add_free()
    shared = [storage.add_claim(spec()) for _ in range(4)]

    def source() -> Object:
        style = rng.choice(["own", "own", "own", "shared", "ephemeral"])
        if style == "ephemeral":
            return {"ephemeral": {"volumeClaimTemplate": {"spec": spec()}}}
        return storage.add_claim(spec()) if style == "own" else rng.choice(shared)

    pods = [storage.pod("app", [source() for _ in range(rng.randint(1, 3))], rng.choice(["500m", "4"]))
            for _ in range(35)]
    return Case(storage.cluster, pods)


def in_tree_source(rng: random.Random) -> Object:
    disk, read_only = f"vol-{rng.randint(1, 6)}", {"readOnly": rng.random() < 0.5}
    sources: list[Object] = [
        {"awsElasticBlockStore": {"volumeID": rng.choice([disk, f"aws://{ZONES[0]}/{disk}"])} | read_only},
        {"gcePersistentDisk": {"pdName": disk} | read_only}, {"cinder": {"volumeID": disk}},
        {"portworxVolume": {"volumeID": disk}}, {"vsphereVolume": {"volumePath": disk}},
        {"azureDisk": {"diskName": disk, "kind": "Managed", "diskURI": f"/subscriptions/s/disks/{disk}"}},
        {"iscsi": {"targetPortal": "192.0.2.1", "iqn": f"iqn.2026-01.com.example:{disk}", "lun": 0} | read_only},
        {"rbd": {"image": disk, "monitors": rng.sample(["a", "b", "c"], rng.randint(1, 2))} | read_only}]
    return rng.choice(sources[:2] + sources)


def migration(seed: int) -> Case:
    """In-tree volumes, inline and bound, on nodes that are migrated in part, and volume attachments."""
    storage = Storage("migration", seed)
    rng = storage.rng
    for index in range(9):
        keys = [ZONE, BETA_ZONE, "topology.ebs.csi.aws.com/zone", "topology.gke.io/zone",
                "topology.cinder.csi.openstack.org/zone"]
        labels = {key: ZONES[index % 3] for key in keys if rng.random() < 0.7}
        labels |= {key: "eu-west1" for key in (BETA_REGION, "topology.kubernetes.io/region") if rng.random() < 0.6}
        storage.add_node(labels, IN_TREE_DRIVERS if index else [], (1, 3), cpus=16 if index else 2)

    def source() -> Object:
        if rng.random() < 0.35:
            return in_tree_source(rng)
        zones, key = rng.sample(ZONES, rng.randint(1, 2)), rng.choice([ZONE, BETA_ZONE])
        places: list[Object] = [{}, affinity(within(key, zones)),
                                affinity(within(BETA_ZONE, zones), within(BETA_REGION, ["eu-west1"]))]
        place = rng.choice(places)
        labels = {key: "__".join(zones)} if rng.random() < 0.5 else {}
        return storage.add_bound((storage.csi(EBS) if rng.random() < 0.2 else in_tree_source(rng)) | place, labels)

    attached = []
    for name in rng.sample(storage.nodes, 4):
        attached.append(storage.add_bound(storage.csi(EBS)))
        volume = storage.cluster[-1]["spec"]["volumeName"]
        storage.cluster.append(manifest(STORAGE, "VolumeAttachment", storage.name("attachment"), spec={
            "attacher": EBS, "nodeName": name, "source": {"persistentVolumeName": volume}}))
    pods = [storage.pod("app", [rng.choice(attached) if rng.random() < 0.1 else source()
                                for _ in range(rng.randint(1, 3))]) for _ in range(50)]
    return Case(storage.cluster, pods)


def exclusive(seed: int) -> Case:
    """Preemption for a ReadWriteOncePod claim, an inline disk or a place under the limit."""
    storage = Storage("exclusive", seed)
    rng = storage.rng
    storage.cluster += [priority_class(name, value) for name, value in {"low": 1, "mid": 5, "high": 9}.items()]
    for index in range(6):
        storage.add_node({ZONE: ZONES[index % 3]}, [DRIVER], (2, 4), cpus=6)
    once = [storage.add_bound(storage.csi(), mode="ReadWriteOncePod") for _ in range(10)]
    shared = [storage.add_bound(storage.csi()) for _ in range(3)]

    def others() -> list[Object]:
        disk = {"gcePersistentDisk": {"pdName": f"disk-{rng.randint(1, 2)}"}}
        return [storage.add_bound(storage.csi())] if rng.random() < 0.4 else rng.choice([[], [disk], shared[:1]])

    seconds = rng.sample(range(3600), 16)
    for index, second in enumerate(seconds):
        resident = storage.pod("old", once[index:index + 1] + others(), "1",
                               priorityClassName=rng.choice(["low", "low", "mid", "high"]))
        storage.cluster.append(running(resident, rng.choice(storage.nodes), second))
    pods = [storage.pod("new", rng.sample(once + shared, rng.choice([0, 1, 1, 1, 2])) + others(),
                        rng.choice(["1", "2"]), priorityClassName=rng.choice(["mid", "high"])) for _ in range(24)]
    return Case(storage.cluster, pods)
