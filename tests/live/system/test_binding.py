"""What happens between a decision and its binding: preemption, volumes, gangs and extenders."""

from __future__ import annotations

import json

from case import Object
from control_plane import wait_until
from live_case import PODS, LiveCase, condition, node, node_of, pod
from manifests import manifest, priority_class
from objects import claim, member, storage_class, user_of, volume
from proxy import Answer, Request, Server

CLAIMS = "/api/v1/namespaces/default/persistentvolumeclaims"
SELECTED_NODE = "volume.kubernetes.io/selected-node"


class Preemption(LiveCase):
    def setUp(self) -> None:
        super().setUp()
        for name, value in (("high", 100), ("top", 200)):
            if not self.plane.get(f"/apis/scheduling.k8s.io/v1/priorityclasses/{name}"):
                self.create(priority_class(name, value))

    def await_terminating(self, name: str) -> Object:
        return self.await_pod(name, lambda each: "deletionTimestamp" in each["metadata"], "to be deleted")

    def await_nomination(self, name: str, host: str | None) -> None:
        self.await_pod(name, lambda each: each["status"].get("nominatedNodeName") == host, f"to be nominated to {host}")

    def test_victims_leave_gracefully_while_their_room_is_held(self) -> None:
        self.create(node("a", cpu="3"), pod("victim", cpu="2", nodeName="a", terminationGracePeriodSeconds=600))
        self.create_when_admitted(pod("urgent", cpu="3", priorityClassName="high"))
        replica = self.serve()
        self.await_nomination("urgent", "a")
        victim = self.await_terminating("victim")
        self.assertEqual(victim["metadata"]["deletionGracePeriodSeconds"], 600)
        self.assertEqual(condition(victim, "DisruptionTarget")["message"],
                         "stowage: preempting to accommodate a higher priority pod")
        self.assertEqual(self.await_event("Preempted", "victim")["note"],
                         f"Preempted by pod {self.pod('urgent')['metadata']['uid']} on node a")

        self.create(pod("small"))  # It would fit beside the victim.
        self.assertIn("Insufficient cpu", self.await_reason("small"))
        self.assertIsNone(node_of(self.pod("urgent")))
        self.plane.delete(f"{PODS}/victim")
        self.assertEqual(self.await_node("urgent"), "a")
        self.await_no_difference(replica)
        self.assertIsNone(node_of(self.pod("small")))

    def test_a_victim_that_cannot_be_deleted_shows_in_the_preemptors_events(self) -> None:
        self.create(node("a"), pod("victim", nodeName="a"))
        self.create_when_admitted(pod("urgent", priorityClassName="high"))
        proxy = self.proxy()
        failure = Answer(500, body=b'{"message": "failed calling webhook"}')
        proxy.rule = lambda request: failure if request.method == "DELETE" else None
        self.serve(through=proxy)
        self.await_event("FailedScheduling", "urgent", lambda event: "failed calling webhook" in event["note"])

    def test_a_more_important_pod_takes_over_a_nomination(self) -> None:
        self.create(node("a"), pod("victim", nodeName="a"))
        self.create_when_admitted(pod("first", priorityClassName="high"))
        self.serve()
        self.await_nomination("first", "a")
        self.create_when_admitted(pod("second", priorityClassName="top"))
        self.await_nomination("second", "a")
        self.await_nomination("first", None)
        self.plane.delete(f"{PODS}/victim")
        self.assertEqual(self.await_node("second"), "a")

    def test_a_gang_preempts_only_if_all_of_it_then_fits(self) -> None:
        self.create(node("a"), pod("victim", nodeName="a"))
        for name in ("one", "two"):
            self.create_when_admitted(member(name, 2, priorityClassName="high"))
        self.serve()
        self.await_reason("one")
        self.await_reason("two")
        self.assertNotIn("deletionTimestamp", self.pod("victim")["metadata"])
        self.create(node("b"))
        self.await_terminating("victim")
        self.assertEqual([node_of(self.pod(name)) for name in ("one", "two")], [None, None])
        self.plane.delete(f"{PODS}/victim")
        self.assertEqual({self.await_node("one"), self.await_node("two")}, {"a", "b"})


class Volumes(LiveCase):
    def selected_node(self, name: str) -> str | None:
        return self.plane.call("GET", f"{CLAIMS}/{name}")["metadata"].get("annotations", {}).get(SELECTED_NODE)

    def test_delayed_binding_of_a_volume_that_exists_and_of_one_to_provision(self) -> None:
        self.start_controllers("persistentvolume-binder-controller")
        self.create(node("a"), node("b"), storage_class("static", "kubernetes.io/no-provisioner"),
                    storage_class("dynamic", "csi.example.com"), volume("static", "b"), claim("static"),
                    claim("dynamic"), user_of("static"), user_of("dynamic"))
        replica = self.serve()
        self.assertEqual(self.await_node("static"), "b")
        self.assertEqual(self.plane.call("GET", f"{CLAIMS}/static")["spec"]["volumeName"], "static")

        # The test is the provisioner. It first refuses, then makes the volume on the other node.
        wait_until(lambda: bool(self.selected_node("dynamic")), "a node to be selected")
        self.plane.call("PATCH", f"{CLAIMS}/dynamic", {"metadata": {"annotations": {SELECTED_NODE: None}}})
        self.await_event("FailedScheduling", "dynamic", lambda event: "provisioning failed" in event["note"])
        wait_until(lambda: bool(self.selected_node("dynamic")), "a node to be selected again")
        self.assertIsNone(node_of(self.pod("dynamic")))
        other = "b" if self.selected_node("dynamic") == "a" else "a"
        uid = self.plane.call("GET", f"{CLAIMS}/dynamic")["metadata"]["uid"]
        self.create(volume("dynamic", other, claimRef={"namespace": "default", "name": "dynamic", "uid": uid}))
        self.assertEqual(self.await_node("dynamic"), other)
        self.await_no_difference(replica)

    def test_a_gang_waits_for_the_volumes_of_every_member(self) -> None:
        self.create(node("a", cpu="2"), storage_class("slow", "csi.example.com"), claim("slow"), member("one", 2),
                    member("two", 2, volumes=user_of("slow")["spec"]["volumes"]))
        arguments = [{"name": "VolumeBinding", "args": {"bindTimeoutSeconds": 1}}]
        self.serve(config={"profiles": [{"pluginConfig": arguments}]})
        self.assertIn("binding volumes: context deadline exceeded", self.await_reason("one", "SchedulerError"))


class Gangs(LiveCase):
    def test_a_gang_is_bound_whole_or_not_at_all(self) -> None:
        self.create(node("a"), node("b"))
        self.serve().await_log("started leading")
        self.create(member("one", 3), member("two", 3))
        self.await_reason("two")
        self.create(member("three", 3))
        for name in ("one", "two", "three"):
            self.await_reason(name)
        self.create(node("c"))
        self.assertEqual({self.await_node(name) for name in ("one", "two", "three")}, {"a", "b", "c"})

    def test_pod_groups_are_found_once_their_kind_is_installed(self) -> None:
        self.create(node("a", cpu="2"))
        self.serve().await_log("started leading")
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        definition = manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "podgroups.scheduling.x-k8s.io",
                              spec={"group": "scheduling.x-k8s.io", "scope": "Namespaced",
                                    "names": {"kind": "PodGroup", "plural": "podgroups"},
                                    "versions": [{"name": "v1alpha1", "served": True, "storage": True,
                                                  "schema": schema}]})
        definition["metadata"]["annotations"] = {"api-approved.kubernetes.io": "unapproved, for a test"}
        self.plane.call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
        wait_until(lambda: bool(self.plane.get("/apis/scheduling.x-k8s.io/v1alpha1/podgroups")), "the new kind")
        self.create(member("one"), member("two"))
        self.assertIn("PodGroup", self.await_reason("one"))
        self.create(manifest("scheduling.x-k8s.io/v1alpha1", "PodGroup", "team", "default", spec={"minMember": 2}))
        self.assertEqual([self.await_node("one"), self.await_node("two")], ["a", "a"])


class Extenders(LiveCase):
    def extend(self, failures: int, **settings: object) -> Server:
        """Serves with an extender that binds the pods that ask for a widget, once it has failed that often."""
        def bind(request: Request) -> Answer:
            if len(extender.seen) <= failures:
                return Answer(200, body=b'{"error": "no widget is free"}')
            asked = json.loads(request.body)
            self.plane.call("POST", f"{PODS}/{asked['PodName']}/binding", {
                "metadata": {"name": asked["PodName"], "uid": asked["PodUID"], "annotations": {"bound-by": "extender"}},
                "target": {"name": asked["Node"]}})
            return Answer(200, body=b'{"Error": ""}')

        extender = Server(bind)
        self.addCleanup(extender.close)
        self.create(node("a", cpu="2", room={"example.com/widget": "1"}), pod("plain"),
                    pod("special", requests={"example.com/widget": "1"}))
        self.serve(config={"extenders": [{"urlPrefix": f"http://127.0.0.1:{extender.port}/v1/", "bindVerb": "bind",
                                          "httpTimeout": "100s", "managedResources": [{"name": "example.com/widget"}],
                                          **settings}]})
        self.assertEqual([self.await_node("plain"), self.await_node("special")], ["a", "a"])
        return extender

    def test_the_extender_binds_the_pods_that_it_manages(self) -> None:
        extender = self.extend(failures=1)
        self.assertEqual([(each.path, json.loads(each.body)) for each in extender.seen], 2 * [("/v1/bind", {
            "PodName": "special", "PodNamespace": "default", "PodUID": self.pod("special")["metadata"]["uid"],
            "Node": "a"})])
        self.assertEqual(self.pod("special")["metadata"]["annotations"], {"bound-by": "extender"})
        self.await_event("FailedScheduling", "special", lambda event: "no widget is free" in event["note"])

    def test_the_default_binder_takes_over_from_an_ignorable_extender(self) -> None:
        self.assertEqual(len(self.extend(failures=100, ignorable=True).seen), 1)
        self.assertNotIn("annotations", self.pod("special")["metadata"])
