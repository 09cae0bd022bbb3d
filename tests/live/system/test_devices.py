"""Resource claims, with the real claim controller."""

from __future__ import annotations

import itertools
import threading

from case import Object
from control_plane import wait_until
from live_case import PODS, LiveCase, node, node_of, pod
from manifests import manifest
from objects import (DEVICE_CLAIMS, GPU_REQUEST, RESOURCE_API, assert_no_device_is_given_twice, claimant, device_class,
                     device_slice, devices_of, resource_claim)
from proxy import Answer, Request

QUICK_LEASE = {"leaderElection": {"leaseDuration": "3s", "renewDeadline": "2s", "retryPeriod": "300ms"}}


class Devices(LiveCase):
    def setUp(self) -> None:
        super().setUp()
        self.create(device_class())

    def claim(self, name: str) -> Object:
        return self.plane.call("GET", f"{DEVICE_CLAIMS}/{name}")

    def claims(self) -> list[Object]:
        return self.plane.call("GET", DEVICE_CLAIMS)["items"]

    def test_a_claim_is_written_before_its_pods_are_bound(self) -> None:
        shared = resource_claim("shared")
        shared["spec"]["devices"]["config"] = [{"opaque": {"driver": "gpu.example.com", "parameters": {}}}]
        self.create(node("a", "8"), node("b", "8"), claimant("one", "shared"), claimant("two", "shared"))
        proxy, seen = self.proxy(), []
        proxy.rule = lambda request: seen.append(self.claim("shared")) if request.is_binding else None
        replica = self.serve(through=proxy)
        self.assertIn("could not find ResourceClaim", self.await_reason("one"))
        self.create(shared)
        self.await_pod("one", lambda each: "cannot allocate all claims" in str(each["status"]), "to lack a device")
        self.create(device_slice("b", 1))
        self.assertEqual([self.await_node("one"), self.await_node("two")], ["b", "b"])

        self.assertEqual(seen[0]["metadata"]["finalizers"], ["resource.kubernetes.io/delete-protection"])
        self.assertEqual(devices_of(seen[0]), [("b", "gpu-0")])
        self.assertEqual({user["name"] for user in seen[-1]["status"]["reservedFor"]}, {"one", "two"})
        allocation = seen[0]["status"]["allocation"]
        self.assertEqual(allocation["nodeSelector"]["nodeSelectorTerms"][0]["matchFields"][0]["values"], ["b"])
        self.assertEqual([(each["source"], each["opaque"]["parameters"]) for each in allocation["devices"]["config"]],
                         [("FromClass", {"by": "class"}), ("FromClaim", {})])
        self.await_no_difference(replica)

    def test_a_refused_binding_gives_its_device_back(self) -> None:
        self.create(node("a", "8"), device_slice("a", 1), resource_claim("denied"), resource_claim("other"),
                    claimant("denied", "denied"))
        proxy = self.proxy()
        proxy.rule = lambda request: Answer(403) if request.path.endswith("/denied/binding") else None
        self.serve(through=proxy)
        self.await_reason("denied", "SchedulerError")
        self.create(claimant("other", "other"))
        self.assertEqual(self.await_node("other"), "a")
        wait_until(lambda: "finalizers" not in self.claim("denied")["metadata"], "the finalizer to go")
        self.assertEqual(self.claim("denied")["status"], {})

    def test_a_device_stays_taken_while_its_allocation_is_in_doubt(self) -> None:
        self.create(node("a", "8"), device_slice("a", 1), resource_claim("first"), resource_claim("second"),
                    claimant("first", "first"))
        proxy = self.proxy()
        failure = Answer(500, body=b'{"message": "failed calling webhook"}')
        proxy.rule = lambda request: failure if request.path.endswith("/resourceclaims/first/status") else None
        self.serve(through=proxy)
        self.await_event("FailedScheduling", "first", lambda event: "failed calling webhook" in event["note"])
        self.create(claimant("second", "second"))
        self.assertIn("cannot allocate all claims", self.await_reason("second"))
        proxy.rule = lambda _: None
        self.assertEqual(self.await_node("first"), "a")

    def test_claims_stay_known_while_a_starting_server_refuses_them(self) -> None:
        self.create(node("a"), device_slice("a", 1), resource_claim("gpu"))
        proxy, refusals = self.proxy(), itertools.count()
        replica = self.serve(through=proxy)
        replica.await_log("started leading")
        wait_until(lambda: any("/resourceclaims?watch" in each.path for each in proxy.seen), "the watch")
        proxy.rule = lambda request: Answer(403) if "/resourceclaims?" in request.path and next(refusals) < 2 else None
        proxy.cut_watches()
        wait_until(lambda: any("list failed" in each["error"] for each in replica.logged("trouble")), "a refused list")
        self.create(claimant("web", "gpu"))
        self.assertEqual(self.await_node("web"), "a")
        self.assertEqual(self.events("FailedScheduling"), [])

    def test_an_idle_claim_is_allocated_again_where_its_pod_fits(self) -> None:
        self.create(node("full", "0"), device_slice("full", 1), node("b"), device_slice("b", 1), resource_claim("idle"))
        result = {"request": "gpu", "driver": "gpu.example.com", "pool": "full", "device": "gpu-0"}
        self.plane.call("PATCH", f"{DEVICE_CLAIMS}/idle/status", {"status": {"allocation": {
            "devices": {"results": [result]},
            "nodeSelector": {"nodeSelectorTerms": [
                {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["full"]}]}]}}}})
        self.create(claimant("web", "idle"))
        self.serve()
        self.assertEqual(self.await_node("web"), "b")
        self.assertEqual(devices_of(self.claim("idle")), [("b", "gpu-0")])

    def test_a_leader_killed_part_way_gives_no_device_twice_and_leaks_none(self) -> None:
        self.start_controllers("resourceclaim-controller")
        self.create(*(node(name, "64") for name in "abc"), *(device_slice(name, 4) for name in "abc"),
                    manifest(RESOURCE_API, "ResourceClaimTemplate", "gpu", "default", spec={"spec": GPU_REQUEST}),
                    *(pod(f"train-{index}", resourceClaims=[{"name": "gpu", "resourceClaimTemplateName": "gpu"}])
                      for index in range(16)))
        wait_until(lambda: all(each["status"].get("resourceClaimStatuses") for each in self.pods().values()), "claims")
        proxy, release, allocations, bindings = self.proxy(), threading.Event(), itertools.count(), itertools.count()
        self.addCleanup(release.set)

        def stall(request: Request) -> Answer | None:
            """Of 12 pods, 3 are bound, 4 more get their allocation, and 5 only the finalizer."""
            is_allocation = "/resourceclaims/" in request.path and request.path.endswith("/status")
            if is_allocation and next(allocations) >= 7 or request.is_binding and next(bindings) >= 3:
                release.wait()
                return Answer(0)
            return None

        proxy.rule = stall
        leader = self.serve(config=QUICK_LEASE, through=proxy)
        wait_until(lambda: len(proxy.bindings()) >= 7, "bindings to be under way")
        leader.kill()
        successor = self.serve(config=QUICK_LEASE)

        def bound() -> list[str]:
            assert_no_device_is_given_twice(self.claims())
            return [name for name, each in self.pods().items() if node_of(each)]

        wait_until(lambda: len(bound()) == 12, "every device to be in use")
        hosts = {each["metadata"]["uid"]: node_of(each) for each in self.pods().values()}
        for claim in filter(devices_of, self.claims()):
            self.assertEqual([hosts[user["uid"]] for user in claim["status"]["reservedFor"]], [devices_of(claim)[0][0]])
        for name in bound():
            self.plane.delete(f"{PODS}/{name}")
        wait_until(lambda: len(bound()) == 4, "the other pods to get the freed devices")
        wait_until(lambda: sum(len(devices_of(claim)) for claim in self.claims()) == 4, "the other devices to be free")
        self.await_no_difference(successor)
