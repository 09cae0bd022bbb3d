"""`stowage perf`, as a user runs it."""

from __future__ import annotations

import json

from program import ProgramTest

WORKLOADS = "perf/workloads/performance-config.yaml"


class PerfTest(ProgramTest):
    def configuration(self, pods: int, threshold: float) -> str:
        ops = [{"opcode": "createNodes", "count": 1}, {"opcode": "createPods", "count": pods, "collectMetrics": True}]
        workload = {"name": "small", "labels": ["performance"], "threshold": threshold}
        path = self.folder / "performance-config.yaml"
        path.write_text(json.dumps([{"name": "Basic", "featureGates": {"Any": True}, "workloadTemplate": ops,
                                     "workloads": [workload]}]))
        return str(path)

    def test_the_table_says_what_the_figures_mean(self) -> None:
        table = self.stowage("perf", self.configuration(5, 1e-6)).stdout
        self.assertRegex(table, r"Basic/small +5 +0 .* passed")
        self.assertIn("no like-for-like comparison", table)
        self.assertIn("featureGates are accepted but have no effect", table)

    def test_a_missed_threshold_exits_with_1(self) -> None:
        self.assertEqual(self.answer("perf", self.configuration(5, 1e15), code=1)["workloads"][0]["status"], "missed")

    def test_a_workload_that_cannot_finish_exits_with_1(self) -> None:
        self.assertIn("40 of 41 pods", self.stowage("perf", self.configuration(41, 0), code=1).stdout)

    def test_labels_and_names_select_workloads(self) -> None:
        answer = self.answer("perf", WORKLOADS, "--filter", "-performance", "--run", "Backlog|Urgent")
        self.assertEqual([each["name"] for each in answer["workloads"]], ["UrgentWork/10Nodes", "Backlog/10Nodes"])

    def test_bad_input_is_refused(self) -> None:
        self.assert_refused("no workload matches", "perf", WORKLOADS, "--run", "Absent")
        self.assert_refused("not a regular expression", "perf", WORKLOADS, "--run", "a(")
        self.assert_refused("workloadTemplate[1].count", "perf", self.configuration(-1, 0))
