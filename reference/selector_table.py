"""A table of CEL selectors: some devices, and expressions with kube-scheduler's verdict on each device."""

from __future__ import annotations

from case import Case, Object
from device_manifests import admin_namespace, claim, device_class, exactly, plain_pod, resource_slice, use_claims, wants
from manifests import manifest


def selector_case(devices: list[Object], expressions: list[str]) -> Case:
    """One node, and a pod for each expression and device. Admin access keeps the pods out of each other's way."""
    cluster = [admin_namespace(), manifest("v1", "Node", "node", status={"capacity": {"cpu": "1", "pods": "10000"}})]
    pods = []
    for column, entry in enumerate(devices):
        driver = entry["driver"]
        cluster += [resource_slice(driver, driver, "node", [entry["device"]], nodeName="node"),
                    device_class(driver, f"device.driver == '{driver}'")]
        for row, expression in enumerate(expressions):
            name = f"trial-{row}-{column}"
            cluster.append(claim(name, "monitoring", wants(exactly("it", driver, expression, adminAccess=True))))
            pods.append(plain_pod(name, "monitoring", {}))
            use_claims(pods[-1], [{"name": "it", "resourceClaimName": name}])
    return Case(cluster, pods)


def verdicts(decisions: list[Object]) -> list[list[bool | str]]:
    """From the decisions on a selector_case: for each expression and device, true, false or the runtime error."""
    table: dict[int, dict[int, bool | str]] = {}
    for decision in decisions:
        row, column = map(int, decision["pod"].split("-")[1:])
        error = decision.get("message", "").partition("CEL runtime error: ")[2]
        table.setdefault(row, {})[column] = error or decision["status"] == "placed"
    return [[verdict for _, verdict in sorted(found.items())] for _, found in sorted(table.items())]
