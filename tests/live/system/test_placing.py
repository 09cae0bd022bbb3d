"""Decisions, conditions, events and metrics."""

from __future__ import annotations

import json
import threading

from control_plane import wait_until
from live_case import PODS, LiveCase, condition, node, node_of, pod
from manifests import HOST, REQUIRED, ZONE
from workloads import workload


class Placing(LiveCase):
    def test_waiting_pods_get_the_nodes_of_place_on_a_snapshot(self) -> None:
        case = workload("production", nodes=12, pods=560, seed=7)  # More than one page, and more than fits.
        for each in case.pods:
            each["spec"]["schedulerName"] = "stowage"
        self.plane.create_all(case.cluster + case.pods)
        snapshot = self.folder / "snapshot.json"
        snapshot.write_text(self.stowage("snapshot", "--kubeconfig", self.plane.kubeconfig).stdout)
        rows, direct = (json.loads(self.stowage("place", *source, "--adopt=stowage", "-o", "json").stdout)["pods"]
                        for source in (["--state", str(snapshot)], ["--kubeconfig", str(self.plane.kubeconfig)]))
        self.assertEqual(direct, rows)
        self.assertEqual({row["status"] for row in rows}, {"placed", "unschedulable"})
        expected = {row["pod"].removeprefix("default/"): row.get("node", row.get("message")) for row in rows}

        # Without an election, no lapse on a busy machine can split the batch.
        replica = self.serve(config={"leaderElection": {"leaderElect": False}})

        def outcomes() -> dict[str, str | None]:
            return {name: node_of(each) or condition(each).get("message")
                    for name, each in self.pods().items() if name in expected}

        bound = 'scheduler_schedule_attempts_total{profile="stowage",result="scheduled"}'
        placed = sum(row["status"] == "placed" for row in rows)
        wait_until(lambda: replica.metric(bound) >= placed, "the bindings", seconds=300, every=0.5)
        wait_until(lambda: all(outcomes().values()), "an outcome for every pod", seconds=300, every=1)
        self.assertEqual(outcomes(), expected)
        self.await_no_difference(replica)

    def test_nothing_is_decided_before_every_list_has_arrived(self) -> None:
        self.create(node("a"), pod("web"))
        proxy, release = self.proxy(), threading.Event()
        self.addCleanup(release.set)
        proxy.rule = lambda request: None if "/csinodes" not in request.path or release.wait() else None
        replica = self.serve(through=proxy)
        wait_until(lambda: replica.metric('scheduler_pending_pods{queue="active"}') == 1, "the pod to be queued")
        self.assertEqual((replica.get("/healthz")[0], replica.get("/readyz")[0]), (200, 503))
        self.assertEqual({request.method for request in proxy.seen}, {"GET"})
        release.set()
        self.assertEqual(self.await_node("web"), "a")
        self.assertEqual(replica.get("/readyz"), (200, "ok"))

    def test_conditions_events_and_metrics(self) -> None:
        self.create(node("a"), pod("other", schedulerName="default-scheduler"), pod("big", cpu="2"),
                    pod("gated", schedulingGates=[{"name": "example.com/wait"}]))
        replica = self.serve()
        message = self.await_reason("big")
        self.assertEqual(message, "0/1 nodes are available: 1 Insufficient cpu. no new claims to deallocate, "
                         "preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling.")
        event = self.await_event("FailedScheduling", "big")
        self.assertEqual((event["type"], event["action"], event["note"], event["reportingController"]),
                         ("Warning", "Scheduling", message, "stowage"))
        self.assertEqual(replica.metric('scheduler_pending_pods{queue="gated"}'), 1)

        self.plane.call("PATCH", f"{PODS}/big", {"metadata": {"labels": {"new": "label"}}})
        self.await_event("FailedScheduling", "big", lambda event: event.get("series"))
        self.plane.call("PATCH", f"{PODS}/gated", {"spec": {"schedulingGates": []}})
        self.assertEqual(self.await_node("gated"), "a")
        self.create(node("b", cpu="2"))
        self.assertEqual(self.await_node("big"), "b")
        self.assertEqual(self.await_event("Scheduled", "big")["note"], "Successfully assigned default/big to b")
        self.assertEqual(replica.metric('scheduler_schedule_attempts_total{profile="stowage",result="scheduled"}'), 2)
        self.assertEqual(condition(self.pod("other")), {})

    def test_a_failed_pod_is_tried_again_when_a_change_helps_it(self) -> None:
        near_db = {"podAffinity": {REQUIRED: [{"labelSelector": {"matchLabels": {"app": "db"}}, "topologyKey": HOST}]}}
        self.create(node("a", cpu="2"), pod("job", cpu="2", nodeName="a"), pod("next", cpu="2"),
                    pod("follower", cpu="0", affinity=near_db))
        self.serve()
        self.await_reason("next")
        self.await_reason("follower")
        self.create(pod("db", cpu="0", app="db"))
        self.assertEqual(self.await_node("follower"), "a")
        self.plane.set_status(pod("job"), {"phase": "Succeeded"})
        self.assertEqual(self.await_node("next"), "a")

    def test_a_backlog_sleeps_through_changes_that_cannot_help_it(self) -> None:
        self.create(node("a"), pod("large", cpu="8"), pod("choosy", nodeSelector={"pool": "gpu"}))
        replica = self.serve()
        self.await_reason("large")
        self.await_reason("choosy")
        self.create(node("b"), pod("passing"))
        self.await_node("passing")
        self.plane.delete(f"{PODS}/passing")
        self.plane.delete("/api/v1/nodes/b")
        self.await_no_difference(replica)
        self.assertEqual(replica.metric('scheduler_pending_pods{queue="unschedulable"}'), 2)
        failed = 'scheduler_schedule_attempts_total{profile="stowage",result="unschedulable"}'
        self.assertEqual(replica.metric(failed), 2)
        self.create(node("c", "9", {"pool": "gpu"}))
        self.assertEqual([self.await_node("large"), self.await_node("choosy")], ["c", "c"])

    def test_a_pool_confines_pods_but_counts_those_outside(self) -> None:
        term = {"labelSelector": {"matchLabels": {"app": "db"}}, "topologyKey": ZONE}
        apart = {"podAntiAffinity": {REQUIRED: [term]}}
        self.create(node("a-outside", "64", {ZONE: "east"}), node("b", "8", {ZONE: "east", "pool": "batch"}),
                    node("c", "2", {ZONE: "west", "pool": "batch"}), pod("db", app="db", nodeName="a-outside"),
                    pod("apart", affinity=apart), pod("huge", cpu="32"), pod("plain"))
        self.serve("--node-selector=pool in (batch)")
        self.assertEqual((self.await_node("apart"), self.await_node("plain")), ("c", "b"))
        self.assertIn("1 node(s) are outside the scheduler's node pool, 2 Insufficient cpu", self.await_reason("huge"))
