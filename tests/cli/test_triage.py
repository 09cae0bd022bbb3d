"""Pods without a node by cause, and --fixes."""

from __future__ import annotations

from program import ProgramTest, node, pod

HOST = "kubernetes.io/hostname"


def deployment(name, replicas, cpus=1, strategy=None, image="app", **spec):
    template = {"metadata": {"labels": {"app": name}}, "spec": pod(name, cpus, **spec)["spec"]}
    template["spec"]["containers"][0]["image"] = image
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name},
            "spec": {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template,
                     "strategy": strategy or {}}}


def tainted(name, **labels):
    return node(name, **labels) | {"spec": {"taints": [{"key": "team", "value": "ml", "effect": "NoSchedule"}]}}


def apart(name):
    term = {"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": name}}}
    return {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}


class Triage(ProgramTest):
    def fixes(self, state, *applied):
        answer = self.answer("place", "--fixes", "--state", self.file(*state), "-f", self.file(*applied), code=1)
        return [fix["message"] for fix in answer["causes"][0]["fixes"]]

    def running(self, state, *applied):
        path = str(self.folder / "running.state")
        self.stowage("place", "--state", self.file(*state), "-f", self.file(*applied), "--save-state", path)
        return path

    def test_the_largest_cause_comes_first_and_each_is_stated_once(self):
        question = ("place", "--state", self.file(node("a")), "-f", self.file(
            deployment("picky", 2, nodeSelector={"disk": "ssd"}), *(deployment(f"big{n}", 3, 5 + n) for n in range(4))))
        causes = self.answer(*question, code=1)["causes"]
        self.assertEqual([(cause["count"], len(cause["pods"]), len(cause["owners"])) for cause in causes],
                         [(12, 12, 4), (2, 2, 1)])
        self.assertEqual(causes[0]["cause"], "Insufficient cpu")
        self.assertNotIn("fixes", causes[0])
        for output in ("table", "html"):
            self.assertEqual(self.stowage(*question, "-o", output, code=1).stdout.count("Insufficient cpu"), 1)

    def test_a_smaller_request_or_more_nodes(self):
        self.assertEqual(self.fixes([node("a", pool="main")], deployment("web", 3, 3)),
                         ["lower each pod's cpu request to 1330m, from 3", "add 2 nodes of pool main, like a"])

    def test_a_toleration(self):
        self.assertEqual(self.fixes([tainted("a")], deployment("web", 2)), ["tolerate the taint team=ml:NoSchedule"])

    def test_one_rule_relaxed(self):
        self.assertEqual(self.fixes([node("a")], deployment("web", 2, affinity=apart("web"))),
                         [f"make the anti-affinity on {HOST} preferred", "add 1 node, like a"])

    def test_two_changes_if_no_single_one_works(self):
        self.assertEqual(self.fixes([tainted("a")], deployment("web", 1, nodeSelector={"disk": "ssd"})),
                         ["tolerate the taint team=ml:NoSchedule, and drop disk from the nodeSelector"])

    def test_nothing_that_was_not_tried_is_offered(self):
        claim = [{"name": "data", "persistentVolumeClaim": {"claimName": "absent"}}]
        self.assertEqual(self.fixes([node("a")], deployment("web", 1, volumes=claim)), [])

    def test_a_request_that_a_quota_allows(self):
        quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "q"}, "spec": {"hard": {"cpu": 2}}}
        self.assertEqual(self.fixes([node("a"), quota], deployment("web", 3)),
                         ["lower each pod's cpu request to 660m, from 1"])

    def test_nothing_that_admission_would_refuse(self):
        limits = {"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "least"},
                  "spec": {"limits": [{"type": "Container", "min": {"cpu": 3}}]}}
        self.assertEqual(self.fixes([node("a"), limits], deployment("web", 2, 3)), ["add 1 node, like a"])

    def test_a_stuck_rollout(self):
        state = self.running([node("a")], deployment("web", 2, 2))
        question = ("place", "--state", state, "-f", self.file(deployment("web", 2, 2, image="app:2")))
        answer = self.answer(*question, "--fixes", code=1)
        self.assertEqual(answer["workloads"][0]["fixes"][0]["message"], "set maxUnavailable: 1")
        self.assertEqual(answer["pods"], self.answer(*question, code=1)["pods"])
        self.assertIn("What to do</h2><p>For 1 pod of default/Deployment/web: set maxUnavailable: 1.",
                      self.stowage(*question, "--fixes", "-o", "html", code=1).stdout)
        mended = deployment("web", 2, 2, {"rollingUpdate": {"maxUnavailable": 1}}, "app:2")
        self.stowage("place", "--state", state, "-f", self.file(mended))

    def test_a_drain_that_never_ends(self):
        budget = {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": "web"},
                  "spec": {"minAvailable": 1, "selector": {"matchLabels": {"app": "web"}}}}
        state = self.running([node("a"), node("b")], deployment("web", 1), budget)
        answer = self.answer("what-if", "--state", state, "--drain", "a", "--fixes", code=1)
        self.assertEqual([fix["message"] for fix in answer["workloads"][0]["fixes"]],
                         ["set maxUnavailable: 1 in the budget default/web"])

    def test_a_displaced_pod(self):
        state = self.running([node("a"), node("b", 2)], deployment("web", 1, 3))
        answer = self.answer("what-if", "--state", state, "--delete", "a", "--fixes", code=1)
        self.assertEqual([fix["kind"] for fix in answer["causes"][0]["fixes"]], ["request", "nodes"])
