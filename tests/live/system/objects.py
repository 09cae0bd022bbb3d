"""Manifests of volumes, gangs and devices for the live tests."""

from __future__ import annotations

import copy

from case import Object
from live_case import pod
from manifests import HOST, manifest, within

RESOURCE_API = "resource.k8s.io/v1"
DEVICE_CLAIMS = f"/apis/{RESOURCE_API}/namespaces/default/resourceclaims"
DRIVER = "gpu.example.com"
GPU_REQUEST = {"devices": {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu"}}]}}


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


def device_class() -> Object:
    return manifest(RESOURCE_API, "DeviceClass", "gpu", spec={
        "selectors": [{"cel": {"expression": f'device.driver == "{DRIVER}"'}}],
        "config": [{"opaque": {"driver": DRIVER, "parameters": {"by": "class"}}}]})


def device_slice(host: str, count: int) -> Object:
    return manifest(RESOURCE_API, "ResourceSlice", host, spec={
        "driver": DRIVER, "nodeName": host, "pool": {"name": host, "generation": 1, "resourceSliceCount": 1},
        "devices": [{"name": f"gpu-{index}"} for index in range(count)]})


def resource_claim(name: str) -> Object:
    return manifest(RESOURCE_API, "ResourceClaim", name, "default", spec=copy.deepcopy(GPU_REQUEST))


def claimant(name: str, claim_name: str, cpu: str = "1") -> Object:
    return pod(name, cpu, resourceClaims=[{"name": "gpu", "resourceClaimName": claim_name}])


def devices_of(stored_claim: Object) -> list[tuple[str, str]]:
    """Each as its pool, which is named after its node, and its name."""
    results = stored_claim["status"].get("allocation", {}).get("devices", {}).get("results", [])
    return [(each["pool"], each["device"]) for each in results]


def assert_no_device_is_given_twice(stored_claims: list[Object]) -> None:
    devices = [device for each in stored_claims for device in devices_of(each)]
    assert len(set(devices)) == len(devices), f"a device is given twice: {sorted(devices)}"
