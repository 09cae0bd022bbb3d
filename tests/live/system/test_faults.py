"""Single faults, each with the one outcome that is right."""

from __future__ import annotations

import json
import signal
import threading
import time

from control_plane import free_port, wait_until
from live_case import PODS, SHORT_LEASE, LiveCase, node, node_of, pod
from manifests import manifest
from plane import LEASE
from proxy import Answer, Proxy, Request


class Faults(LiveCase):
    def hold_bindings(self, proxy: Proxy) -> threading.Event:
        release = threading.Event()
        self.addCleanup(release.set)
        proxy.rule = lambda request: None if not request.is_binding or release.wait() else None
        return release

    def test_a_refused_binding_is_forgotten_and_tried_again(self) -> None:
        self.create(node("a"), pod("denied"))
        proxy = self.proxy()
        denial = Answer(403, body=b'{"message": "a webhook denied it"}')
        proxy.rule = lambda request: denial if request.path.endswith("/denied/binding") else None
        self.serve(through=proxy)
        self.assertIn("a webhook denied it", self.await_reason("denied", "SchedulerError"))
        self.create(pod("other"))
        self.assertEqual(self.await_node("other"), "a")
        proxy.rule = lambda _: None
        self.create(node("b"))
        self.assertEqual(self.await_node("denied"), "b")

    def test_a_binding_in_doubt_keeps_its_room(self) -> None:
        self.create(node("a"), pod("first"))
        proxy = self.proxy()
        answers = [Answer(0), Answer(500), Answer(403)]  # The first two may yet land, so the third proves nothing.
        proxy.rule = lambda request: answers[min(len(proxy.bindings()), 3) - 1] if request.is_binding else None
        replica = self.serve(through=proxy)
        wait_until(lambda: len(proxy.bindings()) > 3, "the binding to be sent again")
        self.create(pod("second"))
        self.assertIn("Insufficient cpu", self.await_reason("second"))
        self.assertEqual(proxy.forward(proxy.bindings()[0]).status, 201)
        self.await_event("Scheduled", "first")
        self.await_event("FailedScheduling", "first", lambda event: "status 500" in event["note"])
        self.await_no_difference(replica)
        self.assertTrue(all("/first/" in request.path for request in proxy.bindings()))

    def test_a_broken_webhook_shows_in_the_pods_event_and_condition(self) -> None:
        rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods/binding"]}
        hooks = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
        self.plane.call("POST", hooks, manifest(
            "admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "broken", webhooks=[{
                "name": "broken.example.com", "clientConfig": {"url": f"https://127.0.0.1:{free_port()}"},
                "rules": [rule], "sideEffects": "None", "admissionReviewVersions": ["v1"]}]))
        self.addCleanup(self.plane.delete, f"{hooks}/broken")
        self.create(node("a"), pod("web"))

        def is_broken() -> bool:
            try:
                binding = {"metadata": {"name": "web"}, "target": {"name": "a"}}
                return not self.plane.call("POST", f"{PODS}/web/binding?dryRun=All", binding)
            except RuntimeError:
                return True

        wait_until(is_broken, "the webhook to take effect")
        self.serve()
        words = 'failed calling webhook "broken.example.com"'
        self.assertIn(words, self.await_event("FailedScheduling", "web")["note"])
        self.assertIn(words, self.await_reason("web", "SchedulerError"))
        self.plane.delete(f"{hooks}/broken")
        self.assertEqual(self.await_node("web"), "a")

    def test_retry_after_is_obeyed(self) -> None:
        self.create(node("a"), pod("web"))
        proxy, times = self.proxy(), []

        def throttle(request: Request) -> Answer | None:
            if request.is_binding:
                times.append(time.monotonic())
            return Answer(429, {"Retry-After": "2"}) if request.is_binding and len(times) == 1 else None

        proxy.rule = throttle
        self.serve(through=proxy)
        self.await_node("web")
        self.assertGreaterEqual(times[1] - times[0], 2)

    def test_a_binding_cannot_hit_a_pod_made_again_and_the_stale_cache_shows(self) -> None:
        self.create(node("a"), node("gone", cpu="0"), pod("web"))
        proxy = self.proxy()
        release = self.hold_bindings(proxy)
        replica = self.serve(through=proxy)
        wait_until(lambda: bool(proxy.bindings()), "the binding")
        proxy.watches_flow.clear()
        old = f"default/web ({self.pod('web')['metadata']['uid']})"
        self.plane.delete(f"{PODS}/web")
        self.plane.delete("/api/v1/nodes/gone")
        self.create(pod("web", cpu="2"), node("b", cpu="2"))
        new = f"default/web ({self.pod('web')['metadata']['uid']})"
        self.assertEqual(proxy.forward(proxy.bindings()[0]).status, 409)
        release.set()

        report = replica.compare()
        self.assertEqual({key: value for key, value in report.items() if isinstance(value, list)}, {
            "missingNodes": ["b"], "extraNodes": ["gone"], "missingPods": [new], "extraPods": [old],
            "missingQueuedPods": [new], "extraQueuedPods": [old]})
        proxy.watches_flow.set()
        self.assertEqual(self.await_node("web"), "b")
        self.await_no_difference(replica)

    def test_sigterm_finishes_bindings_and_gives_up_the_lease(self) -> None:
        self.create(node("a", cpu="2"), pod("first"))
        proxy = self.proxy()
        release = self.hold_bindings(proxy)
        config = {"leaderElection": {"resourceName": "kube-scheduler", "leaseDuration": "1h", "renewDeadline": "30m",
                                     "retryPeriod": "300ms"}}
        leader = self.serve(config=config, through=proxy)
        wait_until(lambda: bool(proxy.bindings()), "the binding")
        standby = self.serve(config=config)
        standby.await_log("another replica leads")
        self.assertEqual(standby.metric('scheduler_cache_size{type="nodes"}'), 1)

        leader.process.terminate()
        leader.await_log("stopping")
        release.set()
        self.assertEqual(leader.process.wait(120), 0)
        self.assertEqual(node_of(self.pod("first")), "a")
        self.create(pod("second"))
        self.assertEqual(self.await_node("second"), "a")  # Long before the hour is over.
        self.assertEqual(self.plane.call("GET", LEASE)["spec"]["leaseTransitions"], 1)
        self.assertIsNone(self.plane.get(LEASE.replace("/stowage", "/kube-scheduler")))

    def test_a_paused_leader_sends_no_more_and_its_late_binding_fails(self) -> None:
        self.create(node("a"))
        proxy = self.proxy()
        leader = self.serve(config=SHORT_LEASE, through=proxy)
        leader.await_log("started leading")

        def pause(request: Request) -> Answer | None:
            if not request.is_binding:
                return None
            if len(proxy.bindings()) == 1:
                leader.process.send_signal(signal.SIGSTOP)
                proxy.watches_flow.clear()
            return Answer(429)  # It would send this one again at once.

        proxy.rule = pause
        self.create(pod("late"))
        wait_until(lambda: bool(proxy.bindings()), "the binding")
        self.create(pod("squatter", nodeName="a"))
        self.serve(config={"leaderElection": {"retryPeriod": "300ms"}})
        self.await_reason("late")
        self.assertEqual(json.loads(proxy.bindings()[0].body)["target"]["name"], "a")
        self.assertEqual(proxy.forward(proxy.bindings()[0]).status, 409)

        leader.process.send_signal(signal.SIGCONT)
        leader.await_log("another replica leads")
        proxy.watches_flow.set()
        self.await_no_difference(leader)
        self.assertEqual(len(proxy.bindings()), 1)

    def test_a_new_leader_does_not_trust_a_cache_that_lags(self) -> None:
        self.create(node("a"))
        leader = self.serve(config={"leaderElection": {"retryPeriod": "300ms"}})
        leader.await_log("started leading")
        proxy = self.proxy()
        standby = self.serve(config={"leaderElection": {"retryPeriod": "300ms"}}, through=proxy)
        standby.await_log("another replica leads")
        proxy.watches_flow.clear()
        self.create(pod("unseen"))
        self.await_node("unseen")
        leader.process.terminate()
        wait_until(lambda: standby.metric('scheduler_cache_size{type="pods"}') == 1, "the new leader to learn of it")
