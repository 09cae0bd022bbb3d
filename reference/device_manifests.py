"""Pieces of the manifests of Dynamic Resource Allocation."""

from __future__ import annotations

from case import Object
from manifests import manifest

API = "resource.k8s.io/v1"
DEVICE_FIELDS = ("claim", "request", "driver", "pool", "device")


def device(name: str, attributes: Object, capacity: Object | None = None) -> Object:
    """An attribute's type follows from its Python value, except that a version is given as {"version": ...}."""
    kinds = {bool: "bool", int: "int", str: "string"}
    result = {"name": name, "attributes": {attribute: value if isinstance(value, dict) else {kinds[type(value)]: value}
                                           for attribute, value in attributes.items()}}
    return result | ({"capacity": {part: {"value": amount} for part, amount in capacity.items()}} if capacity else {})


def resource_slice(name: str, driver: str, pool: str, devices: list[Object], generation: int = 1, slices: int = 1,
                   **fields: object) -> Object:
    spec: Object = {"driver": driver, "pool": {"name": pool, "generation": generation, "resourceSliceCount": slices},
                    "devices": devices}
    return manifest(API, "ResourceSlice", name, spec=spec | fields)


def selectors(*expressions: str) -> Object:
    return {"selectors": [{"cel": {"expression": expression}} for expression in expressions]} if expressions else {}


def device_class(name: str, expression: str) -> Object:
    return manifest(API, "DeviceClass", name, spec=selectors(expression))


def choice(name: str, class_name: str, *expressions: str, **fields: object) -> Object:
    """An entry of firstAvailable."""
    return {"name": name, "deviceClassName": class_name, **selectors(*expressions), **fields}


def exactly(name: str, class_name: str, *expressions: str, **fields: object) -> Object:
    return {"name": name, "exactly": {"deviceClassName": class_name, **selectors(*expressions), **fields}}


def wants(*requests: Object, same: str | None = None, among: list[str] | None = None) -> Object:
    constraint = {"matchAttribute": same} | ({"requests": among} if among else {})
    return {"requests": list(requests)} | ({"constraints": [constraint]} if same else {})


def claim(name: str, namespace: str, devices: Object) -> Object:
    return manifest(API, "ResourceClaim", name, namespace, spec={"devices": devices})


def claim_template(name: str, namespace: str, devices: Object) -> Object:
    return manifest(API, "ResourceClaimTemplate", name, namespace, spec={"spec": {"devices": devices}})


def use_claims(pod: Object, uses: list[Object]) -> None:
    pod["spec"]["resourceClaims"] = uses
    pod["spec"]["containers"][0]["resources"]["claims"] = [{"name": use["name"]} for use in uses]


def plain_pod(name: str, namespace: str, requests: Object, **spec: object) -> Object:
    container = {"name": "main", "image": "registry.example/app:v1", "resources": {"requests": requests}}
    return manifest("v1", "Pod", name, namespace, spec=dict(containers=[container], **spec))


def admin_namespace() -> Object:
    namespace = manifest("v1", "Namespace", "monitoring")
    namespace["metadata"]["labels"] = {"resource.kubernetes.io/admin-access": "true"}
    return namespace
