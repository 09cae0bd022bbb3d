"""Rollouts through the command line: rows, exit codes and the flags that change them."""

from __future__ import annotations

import json
import re
import subprocess

from program import ROOT, STOWAGE, Object, ProgramTest, node, pod, stream


def workload(name: str, replicas: int, kind: str = "Deployment", version: int = 1, **spec: object) -> Object:
    template = {"metadata": {"labels": {"app": name}}, "spec": pod(name)["spec"]}
    template["spec"]["containers"][0]["image"] = f"app:{version}"
    return {"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name},
            "spec": {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template} | spec}


class ApplyingTest(ProgramTest):
    def running(self, *objects: Object, cpus: int = 3) -> str:
        saved, only = str(self.folder / "saved.json"), node("n1", cpus)
        only["status"]["nodeInfo"] = {"kubeletVersion": "v1.34.3"}
        self.stowage("place", "--state", self.file(only), "-f", self.file(*objects), "--save-state", saved)
        return saved

    def test_a_stuck_rollout_fails_and_says_what_it_waits_for(self) -> None:
        upgrade = ("place", "--state", self.running(workload("web", 3)), "-f", self.file(workload("web", 3, version=2)))
        answer = self.answer(*upgrade, code=1)
        (row,) = answer["workloads"]
        self.assertEqual([row[field] for field in ("workload", "status", "wanted", "placed")],
                         ["default/Deployment/web", "stuck", 3, 0])
        self.assertTrue(row["message"].endswith(answer["pods"][0]["message"]))
        self.assertEqual(answer["pods"][0]["workload"], row["workload"])
        table = self.stowage(*upgrade, code=1).stdout
        self.assertIn("default/Deployment/web is stuck at 0 of 3 pods", table)
        self.assertEqual(table.count("Insufficient cpu"), 1)
        self.assertEqual(len(self.answer(*upgrade, "--replace")["pods"]), 3)

    def test_what_runs_already_passes_without_a_warning(self) -> None:
        web = workload("web", 3)
        answer = self.answer("place", "--state", self.running(web), "-f", self.file(web), "--fail-on", "lost,warning")
        self.assertEqual((answer["pods"], answer["workloads"][0]["status"]), ([], "unchanged"))

    def test_fail_on_warning(self) -> None:
        question = ("place", "--state", self.file(node("n1")), "-f", self.file(workload("web", 1, replica=2)))
        self.assertEqual(len(self.answer(*question, "--fail-on", "lost")["warnings"]), 1)
        self.stowage(*question, "--fail-on", "warning", code=1)
        self.assert_refused("--fail-on takes lost, warning", *question, "--fail-on", "warnings")

    def test_hpa_max(self) -> None:
        target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
        autoscaler = {"apiVersion": "autoscaling/v1", "kind": "HorizontalPodAutoscaler", "metadata": {"name": "web"},
                      "spec": {"scaleTargetRef": target, "minReplicas": 2, "maxReplicas": 5}}
        question = ("place", "--state", self.file(node("n1")), "-f", self.file(workload("web", 1), autoscaler))
        self.assertEqual(self.answer(*question)["workloads"][0]["wanted"], 2)
        self.assertEqual(self.answer(*question, "--hpa", "max", code=1)["workloads"][0]["wanted"], 5)

    def test_explain_shows_the_pod_that_a_rollout_makes(self) -> None:
        state = self.running(workload("db", 2, "StatefulSet"))
        release = self.file(workload("db", 2, "StatefulSet", version=2))
        answer = self.answer("explain", "db-0", "--state", state, "-f", release)
        self.assertEqual((answer["node"], answer["nodes"][0]["name"]), ("n1", "n1"))
        self.assert_refused("it is on n1", "explain", "db-0", "--state", state)

    def test_the_table_states_a_shared_cause_once(self) -> None:
        release = self.file(*(workload(f"app{number}", 1) for number in range(9)))
        table = self.stowage("place", "--state", self.file(node("n1", 1)), "-f", release, code=1).stdout
        self.assertEqual(table.count("Insufficient cpu"), 1)
        self.assertIn("8 pods unschedulable", table)

    def test_save_state_writes_a_whole_snapshot_or_nothing(self) -> None:
        saved = self.running(workload("web", 2))
        text = (self.folder / "saved.json").read_text()
        self.assertNotIn("hunter2", text)
        self.assertEqual([item["kind"] for item in json.loads(text)["items"]],
                         ["Node", "Pod", "Pod", "ReplicaSet", "Deployment"])
        self.assertEqual(self.answer("capacity", "--state", saved, "-f", self.file(pod("probe")),
                                     "--save-state", saved)["capacity"], 1)
        self.assertEqual(self.answer("capacity", "--state", saved, "-f", self.file(pod("next")))["capacity"], 0)
        self.assert_refused("No such file", "place", "--state", saved, "--save-state", str(self.folder / "no/file"))
        self.assert_refused("needs a file", "place", "--state", saved, "--save-state", "-")

    def test_saved_pods_are_replaced_when_their_node_fails(self) -> None:
        state = ("--state", self.running(workload("web", 2)), "--state", self.file(node("n2")))
        answer = self.answer("what-if", *state, "--fail", "n1")
        self.assertEqual(([row["node"] for row in answer["pods"]], answer["lost"]), (["n2", "n2"], []))

    def test_the_documented_pipeline_step_gates_a_release(self) -> None:
        step = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/applying.md").read_text(), re.DOTALL)[0]
        self.running(workload("web", 3))
        stand_ins = f"""
            stowage() {{ if [[ $1 == snapshot ]]; then cat saved.json; else "{STOWAGE}" "$@"; fi; }}
            helm() {{ if [[ $1 == template ]]; then cat chart.json; else echo shipped; fi; }}
        """
        for version, ships in ((1, True), (2, False)):
            chart = workload("web", 3, version=version)
            chart["metadata"]["namespace"] = "default"
            (self.folder / "chart.json").write_text(stream(chart))
            done = subprocess.run(["bash", "-c", stand_ins + step], cwd=self.folder, capture_output=True, text=True)
            self.assertEqual((done.returncode == 0, "shipped" in done.stdout), (ships, ships), done.stderr)
