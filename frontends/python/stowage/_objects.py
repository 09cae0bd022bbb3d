"""Turns what callers have into the inputs of a question."""

from __future__ import annotations

import base64
import datetime
import json
import os
import re
from pathlib import Path
from typing import Any, Iterable, Iterator, Mapping, Union

# A dict, JSON or YAML as text or bytes, a path, an open file, the official client's objects, or iterables of those.
Objects = Any
Document = Union[str, Mapping[str, Any], "os.PathLike[str]"]

# The official client leaves kind and apiVersion empty in the items of a list, and in objects made by hand.
GROUPS = {kind: group for group, kinds in {
    "apps/": "ReplicaSet StatefulSet Deployment DaemonSet ControllerRevision", "batch/": "Job CronJob",
    "policy/": "PodDisruptionBudget", "scheduling.k8s.io/": "PriorityClass", "node.k8s.io/": "RuntimeClass",
    "autoscaling/": "HorizontalPodAutoscaler",
    "storage.k8s.io/": "StorageClass CSINode CSIDriver CSIStorageCapacity VolumeAttachment",
    "resource.k8s.io/": "DeviceClass ResourceSlice ResourceClaim ResourceClaimTemplate DeviceTaintRule",
}.items() for kind in kinds.split()}
MODEL_NAME = re.compile(r".*?(V\d+(?:alpha\d+|beta\d+)?)([A-Z]\w+)")


def plain(value: Any) -> Any:
    """What json.dumps needs for a value that it does not know."""
    if hasattr(value, "attribute_map"):
        fields = ((key, getattr(value, name)) for name, key in value.attribute_map.items())
        return {key: field for key, field in fields if field is not None}
    if isinstance(value, datetime.datetime):
        aware = value if value.tzinfo else value.replace(tzinfo=datetime.timezone.utc)
        return aware.astimezone(datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
    if isinstance(value, datetime.date):  # As a YAML reader makes of a label such as 2026-01-05.
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):  # NumPy's numbers, which a sweep has.
        return value.tolist()
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(f"a {type(value).__name__} cannot be part of a manifest")


def inputs(objects: Objects) -> Iterator[Any]:
    if isinstance(objects, (str, Mapping)):
        yield objects
    elif isinstance(objects, (bytes, bytearray)):
        yield {"base64": base64.b64encode(objects).decode()}
    elif isinstance(objects, os.PathLike):
        yield {"path": os.fspath(objects)}
    elif hasattr(objects, "attribute_map") and "items" in objects.attribute_map:
        yield from inputs(objects.items or ())
    elif hasattr(objects, "attribute_map"):
        named = MODEL_NAME.fullmatch(type(objects).__name__)
        implied = {"apiVersion": GROUPS.get(named[2], "") + named[1].lower(), "kind": named[2]} if named else {}
        yield implied | plain(objects)
    elif hasattr(objects, "read"):
        yield from inputs(objects.read())
    elif hasattr(objects, "to_dict"):  # The dynamic client's.
        yield objects.to_dict()
    else:
        for each in objects:
            yield from inputs(each)


def document(source: Document) -> bytes:
    if isinstance(source, os.PathLike):
        return Path(source).read_bytes()
    return source.encode() if isinstance(source, str) else encoded(source)


def encoded(fields: Mapping[str, Any]) -> bytes:
    return json.dumps(fields, default=plain, separators=(",", ":")).encode()
