"""Each command's flags, fields and exit codes."""

from __future__ import annotations

import re
import shlex

import yaml
from program import CLUSTER, RELEASE, ROOT, ProgramTest, node, pod, run, stream

CLAIMS = [{"name": "gpu", "resourceClaimName": "gpu"}]
# It needs a feature gate that is off, so its pods are unknown.
GATED_CLAIM = {"apiVersion": "resource.k8s.io/v1", "kind": "ResourceClaim", "metadata": {"name": "gpu", "uid": "u"},
               "spec": {"devices": {"constraints": [{"distinctAttribute": "example.com/bus"}]}}}


class Place(ProgramTest):
    def test_a_release_on_standard_input(self) -> None:
        chart = (ROOT / "examples/release.yaml").read_text().replace(", namespace: shop", "")
        answer = self.answer("place", *CLUSTER, "-n", "staging", "-f", "-", stdin="---\n# Source: x\n---\n" + chart)
        placed = [row["pod"] for row in answer["pods"] if row["status"] == "placed"]
        self.assertEqual(len(placed), 10)
        self.assertIn("staging/db-2", placed)
        self.assertGreater(answer["timing"]["loadSeconds"], 0)
        self.assertGreater(answer["timing"]["placeSeconds"], 0)

    def test_the_exit_code_covers_the_state_only_without_f(self) -> None:
        self.stowage("place", *CLUSTER, code=1)
        self.stowage("place", *CLUSTER, *RELEASE, code=0)

    def test_every_status(self) -> None:
        pods = self.file(pod("fits"), pod("large", 9), pod("gated", schedulingGates=[{"name": "example.com/g"}]),
                         pod("refused", priorityClassName="absent"), pod("other", schedulerName="volcano"),
                         pod("claims", resourceClaims=CLAIMS))
        arguments = ("place", "--state", self.file(node("a"), GATED_CLAIM), "-f", pods)
        self.assertEqual({row["pod"][8:]: row["status"] for row in self.answer(*arguments, code=3)["pods"]},
                         {"fits": "placed", "large": "unschedulable", "gated": "gated", "refused": "rejected",
                          "other": "skipped", "claims": "unknown"})
        adopted = self.stowage(*arguments, "--adopt", "volcano", code=3)
        self.assertIn("4 of 6 pods have no node", adopted.stdout)
        self.assertEqual(adopted.stderr.count("takes no room"), 1)

    def test_victims(self) -> None:
        state = self.file(node("a"), pod("low", 4, nodeName="a"), pod("high", 4, priority=9))
        self.assertEqual(self.answer("place", "--state", state)["pods"][0]["victims"], ["default/low"])
        self.assertRegex(self.stowage("place", "--state", state).stdout, r"default/high +a +default/low")

    def test_threads_and_cache_change_nothing(self) -> None:
        expected = self.answer("place", *CLUSTER, *RELEASE)["pods"]
        for flags in (["--threads", "1"], ["--threads=3"], ["--no-cache"]):
            self.assertEqual(self.answer("place", *CLUSTER, *RELEASE, *flags)["pods"], expected)

    def test_a_seed_breaks_ties_repeatably(self) -> None:
        state = self.file(*(node(f"n{i}") for i in range(50)), pod("p"))
        chosen = [self.answer("place", "--state", state, "--seed", seed)["pods"][0]["node"] for seed in "01230"]
        self.assertEqual(chosen[0], chosen[-1])
        self.assertGreater(len(set(chosen)), 1)

    def test_selector_and_recursion(self) -> None:
        (self.folder / "inner").mkdir()
        pods = (pod(name, metadata={"labels": {"tier": name}}) for name in ("web", "db"))
        (self.folder / "inner/pods.json").write_text(stream(*pods))
        rows = self.answer("place", "--state", "-", "-Rf", str(self.folder), "-l", "tier=db", stdin=stream(node("a")))
        self.assertEqual([row["pod"] for row in rows["pods"]], ["default/db"])

    def test_a_gang_is_one_row(self) -> None:
        member = {"labels": {"kueue.x-k8s.io/pod-group-name": "train"},
                  "annotations": {"kueue.x-k8s.io/pod-group-total-count": "3"}}
        state = self.file(node("a"), *(pod(f"rank-{i}", 2, member) for i in range(3)))
        self.assertRegex(self.stowage("place", "--state", state, code=1).stdout, r"Gang/train +0/3")
        self.assertRegex(self.stowage("explain", "rank-0", "--state", state, code=1).stdout, r"rank-2 +unschedulable")

    def test_bad_usage_and_input(self) -> None:
        self.assert_refused("--state", "place")
        self.assert_refused("only once", "place", "--state", "-", "-f", "-")
        self.assert_refused("absent.yaml", "place", "--state", "absent.yaml")
        self.assert_refused("absent.yaml", "place", *CLUSTER, "--config", "absent.yaml")
        self.assert_refused("--threads", "place", *CLUSTER, "--threads", "0")
        self.assert_refused("json", "place", *CLUSTER, "-o", "xml")
        self.assert_refused("cpu", "place", *CLUSTER, "-f", "-", stdin=stream(pod("p")).replace('": 1', '": "1 core"'))


class Explain(ProgramTest):
    def test_scores_add_up(self) -> None:
        answer = self.answer("explain", "shop/db-0", *CLUSTER, *RELEASE)
        scored = {each["name"]: each for each in answer["nodes"] if "scores" in each}
        self.assertEqual(len(scored), answer["feasibleNodes"])
        for each in scored.values():
            self.assertEqual(sum(each["scores"].values()), each["total"])
        best = max(each["total"] for each in scored.values())
        self.assertEqual(answer["tied"], [name for name, each in scored.items() if each["total"] == best])

    def test_one_node_shows_every_rule(self) -> None:
        (only,) = self.answer("explain", "train-0", "-n", "ml", *CLUSTER, "--node", "node-a1", code=1)["nodes"]
        self.assertEqual(only["reasons"], ["node(s) didn't match Pod's node affinity/selector"])
        self.assertEqual([failure["plugin"] for failure in only["failures"]], ["NodeAffinity", "NodeResourcesFit"])

    def test_preemption(self) -> None:
        state = self.file(node("a"), pod("low", 4, nodeName="a"), pod("high", 4, priority=9))
        self.assertEqual(self.answer("explain", "high", "--state", state)["preemption"],
                         [{"node": "a", "victims": ["default/low"], "budgetViolations": 0}])

    def test_a_rejected_pod(self) -> None:
        answer = self.answer("explain", "p", *CLUSTER, "-f", self.file(pod("p", priorityClassName="absent")), code=1)
        self.assertEqual((answer["status"], answer["nodes"]), ("rejected", []))

    def test_pods_and_nodes_that_cannot_be_explained(self) -> None:
        self.assert_refused("is on node-a1", "explain", "search/search-0", *CLUSTER)
        self.assert_refused("shop/db-0", "explain", "shop/db", *CLUSTER, *RELEASE)
        self.assert_refused("no node x", "explain", "ml/train-0", *CLUSTER, "--node", "x")


class Capacity(ProgramTest):
    def test_fields_and_min(self) -> None:
        arguments = ("capacity", "--state", self.file(node("a", 4, zone="x"), node("b", 0, zone="y")),
                     "-f", self.file(pod("p")), "--group-by", "zone")
        answer = self.answer(*arguments, "--min", "4")
        self.assertEqual((answer["capacity"], answer["nodes"], answer["groups"]), (4, {"a": 4}, {"x": 4, "y": 0}))
        self.assertIn("Insufficient cpu", answer["message"])
        self.stowage(*arguments, "--min", "5", code=1)
        self.assertEqual(self.answer(*arguments, "--max-limit", "2")["capacity"], 2)
        self.stowage("capacity", "--state", self.file(node("a"), GATED_CLAIM),
                     "-f", self.file(pod("p", resourceClaims=CLAIMS)), code=3)

    def test_standing_in_for_cluster_capacity(self) -> None:
        running = pod("p", nodeName="a", nodeSelector={"zone": "x"})
        arguments = ("capacity", "--state", self.file(node("a", zone="x"), node("b", zone="x"), running),
                     "--podspec", self.file(running))
        self.assertEqual(self.stowage(*arguments).stdout, "7\n")
        self.assertEqual(self.stowage(*arguments, "--exclude-nodes", "a,b").stdout, "0\n")
        self.assertEqual(self.stowage(*arguments, "--max-limit=1", "--verbose").stdout,
                         "p pod requirements:\n\t- CPU: 1\n\t- Memory: 100Mi\n\t- NodeSelector: zone=x\n\n"
                         "The cluster can schedule 1 instance(s) of the pod p.\n\n"
                         "Termination reason: LimitReached: Maximum number of pods simulated: 1\n\n"
                         "Pod distribution among nodes:\np\n\t- b: 1 instance(s)\n")
        review = self.answer(*arguments)
        self.assertEqual(review["status"]["failReason"]["failType"], "Unschedulable")
        self.assertEqual(review["status"]["pods"][0]["replicasOnNodes"],
                         [{"nodeName": "b", "replicas": 4}, {"nodeName": "a", "replicas": 3}])
        self.assertEqual(yaml.safe_load(self.stowage(*arguments, "-o", "yaml").stdout)["spec"], review["spec"])
        self.assertNotIn("hunter2", str(review))
        self.assert_refused("exactly one Pod", "capacity", *CLUSTER, "--podspec", RELEASE[1])


class WhatIf(ProgramTest):
    def test_drain(self) -> None:
        selector = "pool=general,topology.kubernetes.io/zone!=zone-c"
        answer = self.answer("what-if", *CLUSTER, "--drain-selector", selector, code=1)
        self.assertEqual([(row["pod"], row["status"]) for row in answer["pods"]],
                         [("search/search-0", "placed"), ("search/search-1", "unschedulable")])
        self.assertEqual(answer["lost"], ["default/toolbox"])
        self.assertEqual(answer["blockedBy"], ["search/search"])
        self.assertEqual(answer["blockers"],
                         [{"budget": "search/search", "forGood": False, "evictions": 2, "disruptionsAllowed": 1}])
        self.assertEqual([(row["workload"], row["status"]) for row in answer["workloads"]],
                         [("search/StatefulSet/search", "stuck")])

    def test_lost_pods_fail_only_on_request(self) -> None:
        answer = self.answer("what-if", *CLUSTER, "--fail-selector", "kubernetes.io/hostname in (node-a1, node-a2)")
        self.assertEqual((answer["pods"], sorted(answer["lost"])), ([], ["default/toolbox", "search/search-0"]))
        self.answer("what-if", *CLUSTER, "--fail", "node-a1", "--fail", "node-a2", "--fail-on", "lost", code=1)

    def test_nodes_to_survive_any_zone(self) -> None:
        answer = self.answer("what-if", *CLUSTER, "--fail-each", "topology.kubernetes.io/zone", "--fail-as", "delete",
                             "--add-nodes-like", "gpu-a1", "--add-nodes-like", "gpu-b1", "--count", "auto")
        self.assertEqual((answer["nodesAdded"], answer["nodesAddedLike"]), (2, {"gpu-a1": 1, "gpu-b1": 1}))
        self.assertNotIn("unplacedInOutage", answer["scenarios"][0])

    def test_nodes_from_a_file(self) -> None:
        answer = self.answer("what-if", "--state", self.file(node("a", 0)), "-f", self.file(pod("p", 3), pod("q", 3)),
                             "--add-nodes-like", self.file(node("large")), "--count", "auto")
        self.assertEqual(answer["nodesAdded"], 2)

    def test_no_number_helps(self) -> None:
        answer = self.answer("what-if", *CLUSTER, "-f", self.file(pod("p", 9)), "--add-nodes-like", "node-a1",
                             "--count", "auto", code=1)
        self.assertRegex(answer["message"], "no number of nodes like node-a1 is enough.*Insufficient cpu")

    def test_fail_each(self) -> None:
        scenarios = self.answer("what-if", *CLUSTER, "--fail-each", "topology.kubernetes.io/zone", code=1)["scenarios"]
        self.assertEqual([(each["value"], each["displaced"], each["unplaced"]) for each in scenarios],
                         [("zone-a", 2, 1), ("zone-b", 2, 1), ("zone-c", 1, 0)])

    def test_bad_usage(self) -> None:
        self.assert_refused("name a change", "what-if", *CLUSTER)
        self.assert_refused("no node", "what-if", *CLUSTER, "--drain", "x")
        self.assert_refused("needs --fail-each", "what-if", *CLUSTER, "--fail", "node-a1", "--fail-as", "outage")
        self.assert_refused("delete or outage", "what-if", *CLUSTER, "--fail-each", "pool", "--fail-as", "drain")
        self.assert_refused("needs --add-nodes-like", "what-if", *CLUSTER, "--drain", "node-a1", "--count", "2")
        self.assert_refused("--count", "what-if", *CLUSTER, "--add-nodes-like", "node-a1", "--count", "many")
        self.assert_refused("neither a node nor a file", "what-if", *CLUSTER, "--add-nodes-like", "x")
        self.assert_refused("8 nodes", "what-if", *CLUSTER, "--add-nodes-like", CLUSTER[1])


class Manual(ProgramTest):
    def test_the_output_shown_is_the_real_one(self) -> None:
        pages = "".join(page.read_text() for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))))
        shown = re.findall(r"^```console\n\$ (?:build/)?stowage ((?:.*\\\n)*.*)\n((?s:.*?))^```", pages, re.MULTILINE)
        self.assertGreater(len(shown), 5)
        for command, output in shown:
            if "examples/cluster.yaml" in command:
                with self.subTest(command):
                    arguments = shlex.split(command.replace("\\\n", ""))
                    printed = run(*arguments).stdout
                    pattern = "(?s:.*)".join(map(re.escape, output.split("...\n")))  # Dots stand for any lines.
                    self.assertRegex(printed, f"^{pattern}\\Z")
