"""Faults that raise no error: connections that go silent, and a store that goes back in time."""

from __future__ import annotations

import threading
import time

from control_plane import wait_until
from live_case import IMPATIENT, PODS, LiveCase, node, node_of, pod
from plane import LEASE
from proxy import Answer, Request

# A Lease that cannot run out during a test, so it changes hands only if it is given up.
LONG_LEASE = {"leaderElection": {"leaseDuration": "1h", "renewDeadline": "30m", "retryPeriod": "300ms"}}
STALE_PODS = 'stowage_watch_stale{resource="pods"}'


class Silence(LiveCase):
    def test_a_single_replica_recovers_from_silenced_connections(self) -> None:
        self.create(node("a", cpu="2"), pod("before"))
        tunnel = self.tunnel(self.plane.port)
        config = {"leaderElection": {"leaseDuration": "4s", "renewDeadline": "3s", "retryPeriod": "300ms"}}
        replica = self.serve(config=config, through=tunnel, environment=IMPATIENT)
        self.await_node("before")
        tunnel.silence()
        self.create(pod("after"))
        self.assertEqual(self.await_node("after"), "a")
        self.assertTrue(any("silent" in line["error"] or "out of touch" in line["error"]
                            for line in replica.logged("trouble following")))
        self.await_no_difference(replica)

    def test_a_leader_whose_watch_is_stale_shows_it_and_gives_up_the_lease(self) -> None:
        self.create(node("a"))
        proxy = self.proxy()
        leader = self.serve(config=LONG_LEASE, through=proxy, environment=IMPATIENT)
        leader.await_log("started leading")
        standby = self.serve(config=LONG_LEASE)
        standby.await_log("another replica leads")
        holder = self.plane.call("GET", LEASE)["spec"]["holderIdentity"]

        proxy.rule = lambda request: Answer(503) if request.path.startswith("/api/v1/pods") else None
        wait_until(lambda: leader.metric(STALE_PODS) == 1, "the watch to be stale")
        self.assertEqual((leader.get("/healthz")[0], leader.get("/readyz")[0]), (200, 503))
        self.create(pod("web"))
        self.assertEqual(self.await_node("web"), "a")
        self.assertNotEqual(self.plane.call("GET", LEASE)["spec"]["holderIdentity"], holder)

        proxy.rule = lambda _: None
        wait_until(lambda: leader.get("/readyz")[0] == 200 and not leader.metric(STALE_PODS), "the watch to recover")


class Restores(LiveCase):
    def test_nothing_is_bound_to_a_node_that_a_restore_has_lost(self) -> None:
        """One replica has a Lease and one has none. The second never sees the result of its binding."""
        self.create(node("kept", cpu="3"), pod("undone", schedulerName="alone", nodeSelector={"new": "yes"}))
        proxy = self.proxy()
        elected = self.serve(config={"leaderElection": {"retryPeriod": "300ms"}})
        alone = self.serve(name="alone", config={"leaderElection": {"leaderElect": False}}, through=proxy)
        elected.await_log("started leading")
        self.await_reason("undone")
        self.plane.back_up()

        def hide_the_result(request: Request) -> None:
            if request.is_binding:
                proxy.watches_flow.clear()

        proxy.rule = hide_the_result
        # Without the selector, a pod whose event overtakes the node's would go to "kept".
        self.create(node("lost", "64", {"new": "yes"}), pod("lost", nodeSelector={"new": "yes"}))
        self.assertEqual([self.await_node("undone"), self.await_node("lost")], ["lost", "lost"])
        self.plane.restore()
        proxy.rule = lambda _: None
        proxy.drop_idle_connections()
        proxy.watches_flow.set()

        self.assertIsNone(self.plane.get(f"{PODS}/lost"))
        self.create(pod("first"), pod("second", schedulerName="alone"))
        self.assertEqual([self.await_node("first"), self.await_node("second")], ["kept", "kept"])
        self.assertIsNone(node_of(self.pod("undone")))
        self.create(node("next", "1", {"new": "yes"}))
        self.assertEqual(self.await_node("undone"), "next")
        self.await_no_difference(elected)
        self.await_no_difference(alone)

    def test_a_cut_watch_is_not_resumed_after_a_starting_server_refused_another(self) -> None:
        self.create(node("a"))
        proxy = self.proxy()
        answer = Answer(200, body=b"\n")
        proxy.rule = lambda request: answer if request.path.startswith("/api/v1/services?watch") else None
        replica = self.serve(config=LONG_LEASE, through=proxy)
        self.create(pod("web"))
        self.assertEqual(self.await_node("web"), "a")

        def troubles(resource: str) -> str:
            return " ".join(line["error"] for line in replica.logged("trouble") if line["resource"] == resource)

        answer = Answer(403)
        wait_until(lambda: "403" in troubles("services"), "the refusal")
        proxy.cut_watches()
        wait_until(lambda: bool(troubles("pods")), "the cut")
        self.assertIn("the server has been away", troubles("pods"))

    def test_a_resumed_watch_is_dropped_when_a_starting_server_refuses_one_asked_beside_it(self) -> None:
        self.create(node("a"))
        proxy = self.proxy()
        replica = self.serve(config=LONG_LEASE, through=proxy)
        self.create(pod("web"))
        self.assertEqual(self.await_node("web"), "a")
        held, nodes_asked = threading.Event(), threading.Event()

        def refuse_services_late(request: Request) -> Answer | None:
            if request.path.startswith("/api/v1/nodes?watch"):
                held.wait(10)
                nodes_asked.set()
            if not request.path.startswith("/api/v1/services?watch") or held.is_set():
                return None
            held.set()
            nodes_asked.wait(10)
            time.sleep(0.3)
            return Answer(403)

        proxy.rule = refuse_services_late
        proxy.cut_watches()
        wait_until(lambda: any(line["resource"] == "nodes" and "the server has been away" in line["error"]
                               for line in replica.logged("trouble")), "the nodes to be listed again")

    def test_every_kind_is_listed_when_versions_go_backwards_and_when_a_term_begins(self) -> None:
        proxy = self.proxy()
        replica = self.serve(config=LONG_LEASE, through=proxy)
        replica.await_log("started leading")
        lists = 'stowage_lists_total{resource="services"}'
        past = b'{"type": "BOOKMARK", "object": {"metadata": {"resourceVersion": "1"}}}\n'

        def once(request: Request) -> Answer | None:
            if not request.path.startswith("/api/v1/nodes?watch"):
                return None
            proxy.rule = lambda _: None
            return Answer(200, body=past)

        proxy.rule = once
        wait_until(lambda: any(each.path.startswith("/api/v1/nodes?watch") for each in proxy.seen), "the watch")
        proxy.cut_watches()
        replica.await_log("listing every kind again")
        wait_until(lambda: replica.metric(lists) >= 2, "a second list")
        count = replica.metric(lists)
        self.plane.delete(LEASE)
        wait_until(lambda: replica.metric(lists) > count, "a list for the new term")
