"""Resource claims in every command. tests/recorded and the plain model check the allocator itself."""

from __future__ import annotations

import re
import shlex
from typing import Any

from program import ROOT, Object, ProgramTest, node, pod, run

GPU = "gpu.example.com"
OWN = [{"name": "gpu", "resourceClaimTemplateName": "gpu"}]
SHARED = [{"name": "gpu", "resourceClaimName": "shared"}]


def resource(kind: str, name: str, spec: Object, version: str = "v1", **metadata: Any) -> Object:
    return {"apiVersion": f"resource.k8s.io/{version}", "kind": kind, "metadata": {"name": name} | metadata,
            "spec": spec}


def gpu_slice(on: str, devices: list[Object], version: str = "v1", **metadata: Any) -> Object:
    spec = {"driver": GPU, "nodeName": on, "pool": {"name": on, "resourceSliceCount": 1}, "devices": devices}
    return resource("ResourceSlice", on, spec, version, **metadata)


def gpus(count: int) -> list[Object]:
    return [{"name": f"gpu-{n}", "attributes": {"numa": {"int": n // 2}}} for n in range(count)]


def wanting(*expressions: str, **fields: Any) -> Object:
    selectors = [{"cel": {"expression": expression}} for expression in expressions]
    exactly = {"deviceClassName": GPU, "selectors": selectors} | fields
    return {"devices": {"requests": [{"name": "r", "exactly": exactly}]}}


def template(spec: Object, version: str = "v1") -> Object:
    return resource("ResourceClaimTemplate", "gpu", {"spec": spec}, version)


def cluster(**sizes: int) -> list[Object]:
    """Nodes with that many GPUs, each in the rack of its name's first letter, and a template for one GPU."""
    objects = [resource("DeviceClass", GPU, {}), template(wanting())]
    for name, size in sizes.items():
        objects += [node(name, 16, rack=name[0]), gpu_slice(name, gpus(size))]
    return objects


def deployment(replicas: int, image: str = "app", claims: list[Object] = OWN, **strategy: int) -> Object:
    spec = {"containers": [{"name": "main", "image": image}], "resourceClaims": claims}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "app"}, "spec": {
        "replicas": replicas, "selector": {"matchLabels": {"app": "app"}}, "strategy": {"rollingUpdate": strategy},
        "template": {"metadata": {"labels": {"app": "app"}}, "spec": spec}}}


def quota(devices: int) -> Object:
    return {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "gpus"},
            "spec": {"hard": {f"{GPU}.deviceclass.resource.k8s.io/devices": devices}}}


def member(name: str, count: int) -> Object:
    annotations = {"kueue.x-k8s.io/pod-group-total-count": str(count),
                   "kueue.x-k8s.io/podset-required-topology": "rack"}
    return pod(name, 0, {"labels": {"kueue.x-k8s.io/pod-group-name": "g"}, "annotations": annotations},
               resourceClaims=OWN)


def held(answer: Object) -> list[str]:
    return sorted(f"{it['pool']}/{it['device']}" for row in answer["pods"] for it in row.get("devices", []))


class DeviceTest(ProgramTest):
    def place(self, state: list[Object], *applied: Object, code: int = 0, flags: str = "") -> Object:
        return self.answer("place", "--state", self.file(*state), "-f", self.file(*applied), *flags.split(), code=code)

    def saved(self, state: list[Object], *applied: Object) -> tuple[str, str]:
        path = self.file()
        self.place(state, *applied, flags=f"--save-state {path}")
        return "--state", path


class Input(DeviceTest):
    def test_the_page_shows_what_the_program_prints(self) -> None:
        page = (ROOT / "docs/devices.md").read_text()
        blocks = re.findall(r"```console\n\$ stowage (.*?)\n(.*?)```", page, re.DOTALL)
        self.assertEqual(len(blocks), 2)
        for command, shown in blocks:
            printed = run(*shlex.split(command)).stdout
            for part in shown.split("...\n"):
                self.assertIn(part, printed)

    def test_the_older_versions_give_the_same_answer(self) -> None:
        basic = [{"name": it["name"], "basic": {"attributes": it["attributes"]}} for it in gpus(4)]
        spec = wanting(f"device.attributes['{GPU}'].numa == 1")
        flat = {"devices": {"requests": [{"name": "r"} | spec["devices"]["requests"][0]["exactly"]]}}
        for version, devices, wanted in (("v1beta2", gpus(4), spec), ("v1beta1", basic, flat)):
            state = [node("a"), resource("DeviceClass", GPU, {}, version), gpu_slice("a", devices, version)]
            answer = self.place(state, template(wanted, version), pod("p", resourceClaims=OWN))
            self.assertEqual(held(answer), ["a/gpu-2"])

    def test_what_the_api_server_refuses_is_bad_input(self) -> None:
        for words, refused in (
                ("compareTo", template(wanting(f"device.capacity['{GPU}'].memory > quantity('1Gi')"))),
                ("must not be given with allocationMode All", template(wanting(allocationMode="All", count=2))),
                ("resource.kubernetes.io/admin-access", template(wanting(adminAccess=True))),
                ("under `exactly`", template({"devices": {"requests": [{"name": "r", "deviceClassName": GPU}]}})),
                ("must have a domain", template({"devices": {"constraints": [{"matchAttribute": "numa"}]}})),
                ("is in this list twice", gpu_slice("a", gpus(1) * 2)),
                ("is not a version", gpu_slice("a", [{"name": "d", "attributes": {"v": {"version": "1.2"}}}])),
                ("exactly one of resourceClaimName", pod("p", resourceClaims=[{"name": "gpu"}]))):
            with self.subTest(words):
                self.assert_refused(words, "place", "--state", self.file(node("a")), "-f", self.file(refused))

    def test_a_gated_field_is_dropped_from_a_manifest_and_unknown_in_a_dump(self) -> None:
        tainted = [{"name": "gpu-0", "taints": [{"key": "bad", "effect": "NoSchedule"}]}]
        user = pod("p", resourceClaims=OWN)
        self.assertIn("DRADeviceTaints", self.place([*cluster(a=0), gpu_slice("a", tainted)], user)["warnings"][0])
        dumped = [*cluster(a=0), gpu_slice("a", tainted, uid="u")]
        self.assertIn("DRADeviceTaints=true", self.place(dumped, user, code=3)["pods"][0]["message"])
        self.place(dumped, user, code=1, flags="--feature-gates DRADeviceTaints=true")

    def test_a_selector_that_is_not_modelled_counts_only_where_the_search_reaches_it(self) -> None:
        odd = template(wanting("isIP(device.driver)"))
        self.place(cluster(a=1), odd, pod("p", resourceClaims=OWN), code=3)
        self.place(cluster(a=1), odd, pod("p", 99, resourceClaims=OWN), code=1)
        rows = self.place(cluster(a=2), odd, member("x", 2), member("y", 2), code=3)["pods"]
        self.assertEqual([row["status"] for row in rows], ["unknown", "unknown"])

    def test_later_releases_prefer_the_earlier_subrequest(self) -> None:
        options = [{"name": "two", "deviceClassName": GPU, "count": 2}, {"name": "one", "deviceClassName": GPU}]
        applied = (template({"devices": {"requests": [{"name": "r", "firstAvailable": options}]}}),
                   pod("p", resourceClaims=OWN))
        self.assertEqual(held(self.place(cluster(a=1, b=2), *applied)), ["a/gpu-0"])
        self.assertEqual(held(self.place(cluster(a=1, b=2), *applied, flags="--kubernetes-version 1.35")),
                         ["b/gpu-0", "b/gpu-1"])


class Questions(DeviceTest):
    def test_a_quota_holds_back_the_later_pods(self) -> None:
        answer = self.place([*cluster(a=4), quota(2)], deployment(3), code=1)
        self.assertEqual(held(answer), ["a/gpu-0", "a/gpu-1"])
        self.assertIn("ResourceClaim not created yet", answer["pods"][2]["message"])
        self.assertIn("exceeded quota: gpus", answer["warnings"][0])

    def test_a_rollout_needs_a_spare_device_or_leave_to_stop_a_pod(self) -> None:
        for state in (cluster(a=2), [*cluster(a=4), quota(2)]):
            running = self.saved(state, deployment(2))
            self.stowage("place", *running, "-f", self.file(deployment(2, "new", maxSurge=1, maxUnavailable=0)), code=1)
            answer = self.answer("place", *running, "-f", self.file(deployment(2, "new", maxSurge=1, maxUnavailable=1)))
            self.assertEqual(held(answer), ["a/gpu-0", "a/gpu-1"])

    def test_a_gang_takes_the_rack_with_the_fewest_spare_devices_or_nothing(self) -> None:
        answer = self.place(cluster(a=4, b=3, c=1), member("x", 2), member("y", 2))
        self.assertEqual(held(answer), ["b/gpu-0", "b/gpu-1"])
        answer = self.place(cluster(a=1), member("x", 2), member("y", 2), pod("p", resourceClaims=OWN), code=1)
        self.assertEqual([row["status"] for row in answer["pods"]], ["unschedulable", "unschedulable", "placed"])

    def test_capacity_gives_each_copy_its_own_claims(self) -> None:
        def capacity(state: list[Object], *applied: Object) -> Object:
            return self.answer("capacity", "--state", self.file(*state), "-f", self.file(*applied))

        shared = resource("ResourceClaim", "shared", wanting())
        self.assertEqual(capacity(cluster(a=3, b=2), deployment(2))["capacity"], 2)
        self.assertEqual(capacity(cluster(a=3, b=2), shared, deployment(2, claims=SHARED))["capacity"], 5)
        self.assertEqual(capacity([*cluster(a=3), shared], pod("p", resourceClaims=SHARED))["capacity"], 16)
        limited = capacity([*cluster(a=3, b=2), quota(2)], deployment(1))
        self.assertEqual((limited["capacity"], limited["quotaAllows"]), (5, 2))

    def test_displaced_pods_get_new_claims_and_new_nodes_get_slices(self) -> None:
        running = self.saved(cluster(a=2, b=1), deployment(3))
        self.assertEqual(held(self.answer("what-if", *running, "--delete", "a", code=1)), [])
        for change in ("--drain", "--delete"):
            answer = self.answer("what-if", *running, change, "a", "--add-nodes-like", "b", "--count", "auto")
            self.assertEqual((answer["nodesAdded"], held(answer)), (2, ["b-new-1/gpu-0", "b-new-2/gpu-0"]))

    def test_a_shared_claim_moves_with_its_last_user(self) -> None:
        running = self.saved([*cluster(a=1, b=1), resource("ResourceClaim", "shared", wanting())],
                             deployment(2, claims=SHARED))
        self.assertEqual(held(self.answer("what-if", *running, "--delete", "a")), ["b/gpu-0", "b/gpu-0"])

    def test_explain_blames_a_constraint(self) -> None:
        spec = wanting(count=3)
        spec["devices"]["constraints"] = [{"matchAttribute": f"{GPU}/numa"}]
        done = self.stowage("explain", "default/p", "--state", self.file(*cluster(a=4)),
                            "-f", self.file(template(spec), pod("p", resourceClaims=OWN)), code=1)
        self.assertIn(f"claim gpu: no free devices have the same {GPU}/numa", done.stdout)
