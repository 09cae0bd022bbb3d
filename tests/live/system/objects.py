"""Manifests of volumes, gangs and devices for the live tests."""

from __future__ import annotations

from case import Object
from live_case import pod
from manifests import HOST, manifest, within


def storage_class(name: str, provisioner: str) -> Object:
    return manifest("storage.k8s.io/v1", "StorageClass", name, provisioner=provisioner,
                    volumeBindingMode="WaitForFirstConsumer")


def claim(name: str) -> Object:
    return manifest("v1", "PersistentVolumeClaim", name, "default", spec={
        "storageClassName": name, "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}})


def volume(name: str, host: str, **spec: object) -> Object:
    return manifest("v1", "PersistentVolume", name, spec={
        "storageClassName": name, "accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"},
        "local": {"path": "/data"},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [within(HOST, [host])]}]}}} | spec)


def user_of(name: str) -> Object:
    return pod(name, cpu="0", volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": name}}])


def member(name: str, size: int = 0, gang: str = "team", **spec: object) -> Object:
    """Of a Kueue gang if a size is given, and otherwise of a PodGroup."""
    result = pod(name)
    result["spec"] |= spec
    result["metadata"]["labels"]["kueue.x-k8s.io/pod-group-name" if size else "scheduling.x-k8s.io/pod-group"] = gang
    if size:
        result["metadata"]["annotations"] = {"kueue.x-k8s.io/pod-group-total-count": str(size)}
    return result
