"""Sweeps a capacity question: how many replicas fit at each size, now and after the loss of a zone?"""

import stowage

ZONE = "topology.kubernetes.io/zone"


def node(name: str, zone: str) -> dict[str, object]:
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": {ZONE: zone}},
            "status": {"allocatable": {"cpu": 16, "memory": "64Gi", "pods": 110}}}


def replica(cpus: float) -> dict[str, object]:
    container = {"name": "web", "image": "web", "resources": {"requests": {"cpu": cpus, "memory": "4Gi"}}}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": {"containers": [container]}}


def main() -> None:
    # For a real one: stowage.Cluster(pathlib.Path("dump.json"))
    cluster = stowage.Cluster(node(f"node-{zone}{number}", zone) for zone in "abc" for number in range(4))
    print("CPUS  FIT  WITHOUT ZONE c")
    for cpus in (0.5, 1, 2, 3, 6):
        with cluster.trial() as trial:
            for number in range(4):
                trial.remove("Node", f"node-c{number}")
            without_zone = trial.capacity(replica(cpus))["capacity"]
        print(f"{cpus:4} {cluster.capacity(replica(cpus))['capacity']:4} {without_zone:15}")


if __name__ == "__main__":
    main()
