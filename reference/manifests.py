"""Pieces of Kubernetes manifests that the generators share."""

from __future__ import annotations

from case import Object

HOST, ZONE, RACK = "kubernetes.io/hostname", "topology.kubernetes.io/zone", "example.com/rack"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


def manifest(version: str, kind: str, name: str, namespace: str | None = None, **fields: object) -> Object:
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}


def within(label: str, values: list[str], operator: str = "In") -> Object:
    return {"key": label, "operator": operator} | ({"values": values} if values else {})


def node(name: str, labels: Object, room: Object) -> Object:
    result = manifest("v1", "Node", name, status={"capacity": room, "allocatable": room})
    result["metadata"]["labels"] = {HOST: name} | labels
    return result


def pod(name: str, app: str, requests: Object, spec: Object) -> Object:
    limits = {resource: amount for resource, amount in requests.items() if "/" in resource}
    container = {"name": "main", "image": "registry.example/app:v1",
                 "resources": {"requests": requests, "limits": limits}}
    result = manifest("v1", "Pod", name, "default", spec={"containers": [container]} | spec)
    result["metadata"]["labels"] = {"app": app, "instance": name}
    return result


def priority_class(name: str, value: int, **fields: object) -> Object:
    return manifest("scheduling.k8s.io/v1", "PriorityClass", name, None, value=value, **fields)


def budget(app: str, namespace: str, allowed: int) -> Object:
    return manifest("policy/v1", "PodDisruptionBudget", app, namespace, status={"disruptionsAllowed": allowed},
                    spec={"maxUnavailable": 2, "selector": {"matchLabels": {"app": app}}})


def start_time(second: int) -> str:
    """A time within one hour."""
    return f"2026-01-01T00:{second // 60:02}:{second % 60:02}Z"
