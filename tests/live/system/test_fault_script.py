"""Two replicas go through one fault after another, each in the middle of a burst of pods."""

from __future__ import annotations

import collections
import contextlib
import itertools
import json
import random
import signal
import threading
from typing import Callable, Iterator

from case import Object
from control_plane import wait_until
from live_case import PODS, SHORT_LEASE, LiveCase, condition, node, node_of, pod
from manifests import HOST, REQUIRED
from proxy import Answer, Proxy, Request
from replica import Replica

NODES_IN_POOL = 5
NODE_MILLICORES = 2000
POD_MILLICORES = 100
PODS_IN_POOL = NODES_IN_POOL * NODE_MILLICORES // POD_MILLICORES


def pool_nodes(pool: str) -> list[Object]:
    return [node(f"{pool}-{index}", f"{NODE_MILLICORES}m", {"pool": pool}) for index in range(NODES_IN_POOL)]


def pool_pods(pool: str) -> list[Object]:
    """More pods than the pool has room for, so that any room given twice shows."""
    apart = {"podAntiAffinity": {REQUIRED: [{"labelSelector": {"matchLabels": {"app": "apart"}}, "topologyKey": HOST}]}}
    size, selector = f"{POD_MILLICORES}m", {"pool": pool}
    return ([pod(f"{pool}-apart-{index}", size, "apart", nodeSelector=selector, affinity=apart)
             for index in range(NODES_IN_POOL + 2)]
            + [pod(f"{pool}-plain-{index}", size, nodeSelector=selector) for index in range(PODS_IN_POOL)])


class FaultScript(LiveCase):
    def test_every_fault_in_turn(self) -> None:
        self.proxies: dict[Replica, Proxy] = {}
        self.add_replica()
        self.add_replica()
        for fault in (self.leader_killed, self.leader_paused, self.errors_from_a_proxy, self.api_server_restarted,
                      self.watches_cut_and_history_compacted, self.nodes_deleted, self.pods_made_again):
            pool = fault.__name__.replace("_", "-")
            self.create(*pool_nodes(pool))
            fault(pool)
            self.await_full(pool)
            self.check_rules()

        rows = json.loads(self.stowage("place", "--kubeconfig", self.plane.kubeconfig, "--adopt=stowage", "-o",
                                       "json").stdout)["pods"]
        self.assertEqual({row["status"] for row in rows}, {"unschedulable"})
        for replica in self.proxies:
            self.await_no_difference(replica)
        self.check_rules()

    # ---- The faults

    def leader_killed(self, pool: str) -> None:
        with self.in_mid_burst(pool) as leader:
            leader.kill()
            del self.proxies[leader]
        self.add_replica()

    def leader_paused(self, pool: str) -> None:
        with self.in_mid_burst(pool) as leader:  # Its held bindings arrive after the next leader's.
            leader.process.send_signal(signal.SIGSTOP)
            for replica, proxy in self.proxies.items():
                if replica is not leader:
                    proxy.rule = lambda _: None
            self.await_full(pool)
        losses = len(leader.logged("another replica leads"))
        leader.process.send_signal(signal.SIGCONT)
        leader.await_log("another replica leads", losses + 1)

    def errors_from_a_proxy(self, pool: str) -> None:
        rng = random.Random(1)

        def unreliable(proxy: Proxy) -> Callable[[Request], Answer | None]:
            def rule(request: Request) -> Answer | None:
                fate = rng.random()
                if fate < 0.1 and not request.is_watch:  # It takes effect, but the answer is lost or wrong.
                    proxy.forward(request)
                    return Answer(0 if fate < 0.05 else 500)
                return Answer(500) if fate < 0.2 else Answer(429, {"Retry-After": "1"}) if fate < 0.3 else None
            return rule

        for proxy in self.proxies.values():
            proxy.rule = unreliable(proxy)
            proxy.cut_watches()
        self.plane.create_all(pool_pods(pool))
        wait_until(lambda: self.bound_in(pool) >= PODS_IN_POOL * 0.9, "most pods to be bound", every=0.3)
        self.set_rule(lambda _: None)

    def api_server_restarted(self, pool: str) -> None:
        with self.in_mid_burst(pool):
            # Without a watch cache, what the next fault compacts is really gone.
            self.plane.restart_api_server("--watch-cache-sizes=pods#0,nodes#0")
            for proxy in self.proxies.values():
                proxy.drop_idle_connections()

    def watches_cut_and_history_compacted(self, pool: str) -> None:
        lists = 'stowage_lists_total{resource="nodes"}'
        self.create(node("doomed"), pod("doomed", nodeName="doomed"))
        for replica in self.proxies:
            self.await_no_difference(replica)
        before = {replica: replica.metric(lists) for replica in self.proxies}
        with self.holding(lambda request: request.is_watch):
            for proxy in self.proxies.values():
                proxy.watches_flow.clear()
                proxy.cut_watches()
            self.plane.delete(f"{PODS}/doomed")
            self.plane.delete("/api/v1/nodes/doomed")
            self.plane.create_all(pool_pods(pool))
            self.plane.compact_history()
            for proxy in self.proxies.values():
                proxy.watches_flow.set()
        wait_until(lambda: all(replica.metric(lists) > count for replica, count in before.items()), "fresh lists")

    def nodes_deleted(self, pool: str) -> None:
        gone = {f"{pool}-0", f"{pool}-1"}
        with self.in_mid_burst(pool):
            for name in gone:
                self.plane.delete(f"/api/v1/nodes/{name}")
            self.create(*(node(f"{name}-new", f"{NODE_MILLICORES}m", {"pool": pool}) for name in gone))
        # As the pod garbage collector and a controller would, until no binding to those nodes is under way.
        originals = {each["metadata"]["name"]: each for each in pool_pods(pool)}

        def replace_orphans() -> bool:
            pods = self.pods()
            orphans = [name for name, each in pods.items() if node_of(each) in gone]
            for name in orphans:
                self.plane.delete(f"{PODS}/{name}")
                self.create(originals[name])
            assumed = sum(replica.metric('scheduler_cache_size{type="assumed_pods"}') for replica in self.proxies)
            return not orphans and not assumed and self.bound_in(pool) == PODS_IN_POOL and not any(
                node_of(each) in gone for each in self.pods().values())

        wait_until(replace_orphans, "the pods of the deleted nodes to be replaced", every=0.3)

    def pods_made_again(self, pool: str) -> None:
        with self.in_mid_burst(pool):
            for index, each in enumerate(pool_pods(pool)[::2]):
                self.plane.delete(f"{PODS}/{each['metadata']['name']}")
                if index % 4 == 0:  # No node suits this one, so a binding meant for its namesake would show.
                    self.create(pod(f"{pool}-spare-{index}", f"{POD_MILLICORES}m", nodeSelector={"pool": pool}))
                    each["spec"]["nodeSelector"] = {"pool": "none"}
                self.create(each)

    # ---- Their tools

    def add_replica(self) -> None:
        proxy = self.proxy()
        replica = self.serve(config=SHORT_LEASE, through=proxy)
        replica.await_log("the cache is ready")
        self.proxies[replica] = proxy

    def set_rule(self, rule: Callable[[Request], Answer | None]) -> None:
        for proxy in self.proxies.values():
            proxy.rule = rule

    @contextlib.contextmanager
    def holding(self, picks: Callable[[Request], bool]) -> Iterator[list[Request]]:
        release = threading.Event()
        held = []

        def rule(request: Request) -> None:
            if picks(request):
                held.append(request)
                release.wait()

        self.set_rule(rule)
        try:
            yield held
        finally:
            self.set_rule(lambda _: None)
            release.set()

    @contextlib.contextmanager
    def in_mid_burst(self, pool: str) -> Iterator[Replica]:
        """Yields the leader when some pods are bound, some bindings are on their way, and some are unsent."""
        count = itertools.count()
        with self.holding(lambda request: request.is_binding and next(count) >= 20) as held:
            self.plane.create_all(pool_pods(pool))
            wait_until(lambda: len(held) >= 20, "bindings to be under way")
            yield next(replica for replica, proxy in self.proxies.items()
                       if any(request is held[-1] for request in proxy.bindings()))

    def in_pool(self, pool: str) -> list[Object]:
        return [each for name, each in self.pods().items() if name.startswith(pool)]

    def bound_in(self, pool: str) -> int:
        return sum(1 for each in self.in_pool(pool) if node_of(each))

    def await_full(self, pool: str) -> None:
        def is_full() -> bool:
            pods = self.in_pool(pool)
            waiting = [each for each in pods if not node_of(each)]
            return len(pods) - len(waiting) >= PODS_IN_POOL and all(
                condition(each).get("reason") == "Unschedulable" for each in waiting)

        wait_until(is_full, f"pool {pool} to be full", every=0.5)

    def check_rules(self) -> None:
        pools = {each["metadata"]["name"]: each["metadata"]["labels"].get("pool")
                 for each in self.plane.call("GET", "/api/v1/nodes")["items"]}
        residents = collections.defaultdict(list)
        for each in self.pods().values():
            if host := node_of(each):
                self.assertEqual(each["spec"]["nodeSelector"]["pool"], pools[host], each["metadata"]["name"])
                residents[host].append(each["metadata"]["labels"]["app"])
        for host, apps in residents.items():
            self.assertLessEqual(len(apps) * POD_MILLICORES, NODE_MILLICORES, f"{host} is overfull")
            self.assertLessEqual(apps.count("apart"), 1, f"{host} breaks anti-affinity")
