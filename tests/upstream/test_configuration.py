"""What docs/configuration.md promises of `stowage place --config`."""

from __future__ import annotations

import unittest
from pathlib import Path

import yaml
from harness import place
from manifests import node, pod

EXAMPLES = Path(__file__).resolve().parent.parent.parent / "examples"


class GpuPacking(unittest.TestCase):
    def test_the_example_fills_one_node_before_the_next(self) -> None:
        room = {"cpu": "64", "memory": "256Gi", "nvidia.com/gpu": "4", "pods": "110"}
        nodes = [node(name, {}, room) for name in "abc"]
        pods = [pod(f"p{i}", "train", {"cpu": "4", "memory": "16Gi", "nvidia.com/gpu": "1"}, {}) for i in range(6)]
        packing = yaml.safe_load((EXAMPLES / "gpu-packing.yaml").read_text())
        self.assertEqual("".join(row["node"] for row in place(nodes, pods)), "abcabc")
        self.assertEqual("".join(row["node"] for row in place(nodes, pods, packing)), "aaaabb")


class MissingPlugin(unittest.TestCase):
    def test_only_its_profile_is_unknown(self) -> None:
        profiles = [{"schedulerName": "default-scheduler"},
                    {"schedulerName": "batch",
                     "plugins": {"multiPoint": {"enabled": [{"name": "CapacityScheduling"}]}}}]
        pods = [pod("usual", "app", {}, {}), pod("batch", "app", {}, {"schedulerName": "batch"})]
        rows = {row["pod"]: row for row in place([node("a", {}, {"pods": "9"})], pods, {"profiles": profiles})}
        self.assertEqual(rows["default/usual"]["status"], "placed")
        self.assertEqual(rows["default/batch"]["status"], "unknown")
        self.assertIn("CapacityScheduling", rows["default/batch"]["message"])
