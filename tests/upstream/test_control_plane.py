"""Holds stowage's admission and workload expansion against the real API server and controllers.

An extender shows the pods that stowage makes, as it gets each one whole.
"""

from __future__ import annotations

import json
import re
import unittest
from pathlib import Path
from typing import Any

import yaml
from case import Object, key
from control_plane import ControlPlane, collection, wait_until
from harness import ExtenderServer, place
from manifests import manifest

HERE = Path(__file__).resolve().parent
CLUSTER = yaml.safe_load((HERE / "cluster.yaml").read_text())["items"]
RELEASE = list(yaml.safe_load_all((HERE / "release.yaml").read_text()))
CONTROLLERS = "deployment,replicaset,replicationcontroller,statefulset,daemonset,job,cronjob,resourcequota"
MADE_UP_LABELS = ["controller-revision-hash", "pod-template-hash", "controller-uid"]
SPEC_FIELDS = ["affinity", "hostNetwork", "nodeName", "nodeSelector", "overhead", "preemptionPolicy", "priority",
               "priorityClassName", "resources", "runtimeClassName", "schedulerName", "topologySpreadConstraints"]
CONTAINER_FIELDS = ["name", "image", "ports", "resources", "restartPolicy"]


def as_expressions(value: Any) -> Any:
    """Writes every selector's matchLabels as expressions."""
    if isinstance(value, list):
        return [as_expressions(item) for item in value]
    if not isinstance(value, dict):
        return value
    result = {field: as_expressions(inner) for field, inner in value.items()}
    for label, wanted in result.pop("matchLabels", {}).items():
        result.setdefault("matchExpressions", []).insert(0, {"key": label, "operator": "In", "values": [wanted]})
    return result


def what_placement_reads(pod: Object) -> str:
    """As text, with a placeholder for each hash, UID, time and random suffix."""
    metadata, spec = pod["metadata"], pod["spec"]
    [owner] = metadata["ownerReferences"]
    name = metadata["name"] if owner["kind"] == "StatefulSet" else metadata["name"][:-5] + "<random>"
    text = json.dumps({
        "pod": [metadata["namespace"], name, owner["apiVersion"], owner["kind"], owner["name"]],
        "labels": metadata["labels"],
        "annotations": {field: value for field, value in metadata.get("annotations", {}).items()
                        if field != "kubernetes.io/limit-ranger"},
        "containers": [[{field: container.get(field) for field in CONTAINER_FIELDS}
                        for container in spec.get(group, [])] for group in ("initContainers", "containers")],
        "tolerations": sorted([toleration.get("key", ""), toleration.get("operator", "Equal"),
                               toleration.get("value", ""), toleration.get("effect", "")]
                              for toleration in spec["tolerations"]),
        "volumes": {volume["name"]: volume.get("persistentVolumeClaim", sorted(volume))
                    for volume in spec.get("volumes", [])},
        "spec": as_expressions({field: spec.get(field) for field in SPEC_FIELDS})}, indent=1, sort_keys=True)
    for label in MADE_UP_LABELS:
        if label in metadata["labels"]:
            text = text.replace(metadata["labels"][label], f"<{label}>")
    return re.sub(r"report-\d{8}", "report-<minute>", text)


def refused_pods() -> list[Object]:
    return [manifest("v1", "Pod", name, namespace, spec=spec | {"containers": [
                {"name": f"c{i}", "image": "app", "resources": resources} for i, resources in enumerate(containers)]})
            for name, (namespace, containers, spec) in yaml.safe_load((HERE / "refused.yaml").read_text()).items()]


class AgainstControlPlane(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls) -> None:
        cls.plane = cls.enterClassContext(ControlPlane())
        cls.plane.create_all(CLUSTER)
        for workload in RELEASE:
            cls.plane.create(workload)
            if workload["kind"] == "CronJob":  # So that it makes up for a missed run at once.
                cls.plane.set_status(workload, {"lastScheduleTime": "2020-06-01T00:00:00Z"})
        cls.plane.start("kube-controller-manager", f"--kubeconfig={cls.plane.kubeconfig}", "--secure-port=0",
                        "--leader-elect=false", f"--controllers={CONTROLLERS}", "--kube-api-qps=1000",
                        "--kube-api-burst=1000")

    def stored(self, path: str) -> list[Object]:
        return self.plane.call("GET", path)["items"]

    def controllers_are_done(self) -> bool:
        """Each controller reports, in its own way, that it has made all that it wants."""
        for workload in RELEASE:
            stored = self.plane.call("GET", f"{collection(workload)}/{workload['metadata']['name']}")
            spec, status = stored["spec"], stored["status"]
            if workload["kind"] == "DaemonSet":
                done = status["currentNumberScheduled"] == status["desiredNumberScheduled"] > 0
            elif workload["kind"] == "CronJob":
                done = "active" in status
            else:
                done = workload["kind"] == "Job" or status.get("replicas") == spec["replicas"]
            if not done:
                return False
        return all(job["spec"]["suspend"] or "active" in job["status"] for job in self.stored("/apis/batch/v1/jobs"))

    def test_workloads_make_the_same_pods(self) -> None:
        wait_until(self.controllers_are_done, "the controllers")
        real = [pod for pod in self.stored("/api/v1/pods") if "ownerReferences" in pod["metadata"]]

        made = {}

        def accept(request: Object) -> Object:
            made[key(request["Pod"])] = request["Pod"]
            return {"NodeNames": request["NodeNames"]}

        with ExtenderServer({"accept": accept}) as server:
            rows = place(CLUSTER, RELEASE, {"extenders": [
                {"urlPrefix": server.url, "filterVerb": "accept", "nodeCacheCapable": True, "httpTimeout": "60s"}]})
        # So each claim exists and has the default class.
        self.assertEqual([row for row in rows if row["status"] != "placed"], [])
        self.assertEqual(*("\n".join(sorted(map(what_placement_reads, pods))) for pods in (made.values(), real)))

    def refusal(self, pod: Object) -> str | None:
        def quota_is_known() -> bool:
            return all("used" in quota["status"] for quota in self.stored("/api/v1/resourcequotas"))

        wait_until(quota_is_known, "the quota controller")
        try:
            self.plane.create(pod)
        except RuntimeError as error:
            return re.split(r" is (?:forbidden|invalid): ", str(error), maxsplit=1)[1]
        return None

    def test_admission_refuses_the_same_pods_in_the_same_words(self) -> None:
        pods = refused_pods()
        real = {key(pod): self.refusal(pod) for pod in pods}
        self.assertEqual([name for name, refusal in real.items() if refusal is None],
                         [name for name in real if "/fits-" in name])
        ours = {row["pod"]: row["message"] if row["status"] == "rejected" else None for row in place(CLUSTER, pods)}
        self.assertEqual(ours, real)
