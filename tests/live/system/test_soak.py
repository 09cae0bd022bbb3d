"""Two replicas under steady churn and a random series of faults.

$STOWAGE_SOAK_SECONDS sets the length, and $STOWAGE_SEEDS the seed. The seed fixes the series of workloads and of
faults, but not how they interleave with the replicas' work.
"""

from __future__ import annotations

import collections
import json
import os
import random
import signal
import sys
import time
from dataclasses import dataclass
from typing import Callable, Iterator

from churn import Churn
from control_plane import wait_until
from live_case import IMPATIENT, LiveCase
from proxy import Answer, Proxy, Request, Rule
from replica import Replica
from tunnel import Tunnel

SECONDS = float(os.environ.get("STOWAGE_SOAK_SECONDS", 10))
SEED = int(os.environ.get("STOWAGE_SEEDS", "1").partition("-")[0])
STEP_SECONDS = min(max(SECONDS / 200, 0.1), 0.5)
CALM_SECONDS = SECONDS / 80  # Between two faults.
CONFIG = {"leaderElection": {"leaseDuration": "3s", "renewDeadline": "2s", "retryPeriod": "400ms"}}
IS_LONG = SECONDS >= 300
LIMITS = {} if IS_LONG else IMPATIENT
CONTROLLERS = ["persistentvolume-binder-controller", "persistentvolume-protection-controller",
               "persistentvolumeclaim-protection-controller", "resourceclaim-controller"]
MEBIBYTE = 1 << 20


@dataclass
class Network:
    """What stands between one replica and the API server."""

    tunnel: Tunnel
    proxy: Proxy


class Soak(LiveCase):
    def test_soak(self) -> None:
        print(f"STOWAGE_SEEDS={SEED}", file=sys.stderr)
        self.rng = random.Random(SEED)
        self.controllers = self.start_controllers(*CONTROLLERS)
        self.churn = Churn(self.plane, random.Random(SEED))
        self.addCleanup(self.churn.clear)
        self.networks: dict[Replica, Network] = {}
        self.add_replica()
        self.add_replica()

        self.start = time.monotonic()
        faults: collections.Counter[str] = collections.Counter()
        halfway: dict[Replica, float] = {}
        for fault in self.series_of_faults():
            self.run_for(CALM_SECONDS)
            fault()
            faults[fault.__name__] += 1
            if self.progress() >= 0.5 and not halfway:
                halfway = self.resident_mebibytes()

        wait_until(self.is_every_pod_that_fits_bound, "every pod that fits to be bound", seconds=180, every=0.5)
        wait_until(self.churn.has_devices_only_where_they_are_used, "no device to be leaked", every=0.5)
        for replica in self.networks:
            self.await_no_difference(replica)
        self.churn.check_and_collect()
        memory = [(halfway[replica], size) for replica, size in self.resident_mebibytes().items()]
        print(f"\n{time.monotonic() - self.start:.0f} s; made {dict(self.churn.made)}; {len(self.churn.bound)} bound, "
              f"{len(self.churn.preempted)} preempted; faults {dict(faults)}; MiB halfway and at the end {memory}",
              file=sys.stderr)
        self.assertTrue(self.churn.bound)
        if IS_LONG:  # In a short run, code that runs for the first time is still being paged in.
            for before, after in memory:
                self.assertLess(after, before * 1.05 + 2)

    def series_of_faults(self) -> Iterator[Callable[[], None]]:
        """Each round has every fault once. Replicas are killed only early, so that a leak has time to show."""
        faults = [self.leader_killed, self.leader_paused, self.errors_from_a_proxy, self.broken_webhook,
                  self.watches_cut_and_history_compacted, self.connections_silenced, self.api_server_restarted,
                  self.etcd_restored]
        while True:
            for fault in self.rng.sample(faults, len(faults)):
                if self.progress() >= 1:
                    return
                if fault != self.leader_killed or self.progress() < 0.3:
                    yield fault

    # ---- The faults

    def leader_killed(self) -> None:
        leader = self.leader()
        self.churn.step()
        leader.kill()
        del self.networks[leader]
        self.add_replica()

    def leader_paused(self) -> None:
        leader = self.leader()
        self.churn.step()
        leader.process.send_signal(signal.SIGSTOP)
        self.run_for(4)
        leader.process.send_signal(signal.SIGCONT)

    def errors_from_a_proxy(self) -> None:
        rng = random.Random(SEED)

        def unreliable(proxy: Proxy) -> Rule:
            def rule(request: Request) -> Answer | None:
                fate = rng.random()
                if fate < 0.1 and not request.is_watch:  # It takes effect, but the answer is lost or wrong.
                    proxy.forward(request)
                    return Answer(0 if fate < 0.05 else 500)
                return Answer(500) if fate < 0.2 else Answer(429, {"Retry-After": "1"}) if fate < 0.3 else None
            return rule

        self.run_under(unreliable)

    def broken_webhook(self) -> None:
        failure = Answer(500, body=b'{"message": "failed calling webhook"}')
        self.run_under(lambda _: lambda request: failure if request.is_binding else None)

    def watches_cut_and_history_compacted(self) -> None:
        for network in self.networks.values():
            network.proxy.cut_watches()
        self.churn.step()
        self.plane.compact_history()

    def connections_silenced(self) -> None:
        self.networks[self.leader()].tunnel.silence()
        self.run_for(1)

    def api_server_restarted(self) -> None:
        self.churn.step()
        self.plane.restart_api_server()
        self.drop_idle_connections()

    def etcd_restored(self) -> None:
        self.churn.back_up()
        self.run_for(1 + CALM_SECONDS / 4)
        self.controllers.kill()  # As Kubernetes advises, for they do not notice a restore.
        self.churn.restore()
        self.drop_idle_connections()
        self.controllers = self.start_controllers(*CONTROLLERS)

    # ---- Their tools

    def progress(self) -> float:
        return (time.monotonic() - self.start) / SECONDS

    def run_for(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            self.churn.step()
            time.sleep(STEP_SECONDS)

    def run_under(self, rule_for: Callable[[Proxy], Rule]) -> None:
        for network in self.networks.values():
            network.proxy.rule = rule_for(network.proxy)
        self.run_for(1 + CALM_SECONDS / 4)
        for network in self.networks.values():
            network.proxy.rule = lambda _: None

    def add_replica(self) -> None:
        proxy = self.proxy()
        tunnel = self.tunnel(proxy.port)
        replica = self.serve(config=CONFIG, through=tunnel, environment=LIMITS)
        replica.await_log("the cache is ready")
        self.networks[replica] = Network(tunnel, proxy)

    def leader(self) -> Replica:
        """Or any replica, if the last fault has left none leading."""
        return max(self.networks, key=Replica.leads)

    def drop_idle_connections(self) -> None:
        for network in self.networks.values():
            network.proxy.drop_idle_connections()

    def resident_mebibytes(self) -> dict[Replica, float]:
        return {each: round(each.metric("process_resident_memory_bytes") / MEBIBYTE, 1) for each in self.networks}

    def is_every_pod_that_fits_bound(self) -> bool:
        self.churn.check_and_collect()
        answer = self.stowage("place", "--kubeconfig", self.plane.kubeconfig, "--adopt=stowage", "-o", "json")
        return all(row["status"] == "unschedulable" for row in json.loads(answer.stdout)["pods"])
