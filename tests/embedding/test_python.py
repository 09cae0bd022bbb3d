"""The Python package."""

import gzip
import io
import json
import signal
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor

import stowage
from kubernetes import client


def node(name, cpus=4):
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name},
            "status": {"allocatable": {"cpu": cpus, "pods": 1_000_000}}}


def pod(name, cpus=1):
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name},
            "spec": {"containers": [{"name": "c", "resources": {"requests": {"cpu": cpus}}}]}}


class Python(unittest.TestCase):
    def setUp(self):
        self.cluster = self.enterContext(stowage.Cluster(node(name) for name in "ab"))

    def test_it_takes_dicts_text_bytes_and_the_objects_of_the_client(self):
        spec = client.V1PodSpec(containers=[client.V1Container(
            name="c", resources=client.V1ResourceRequirements(requests={"cpu": "3"}))], node_selector={})
        listed = client.V1PodList(items=[client.V1Pod(metadata=client.V1ObjectMeta(name="listed"), spec=spec)])
        batch = self.cluster.put(pod("dict"), io.StringIO(json.dumps(pod("text"), indent=1)),
                                 gzip.compress(json.dumps(pod("gz")).encode()), listed)
        rows = self.cluster.place(batch)
        self.assertEqual(len(batch), 4)
        self.assertEqual([row["pod"][8:] for row in rows], ["dict", "text", "gz", "listed"])
        self.assertTrue(rows.all_placed)

        labels = {"app": "web"}
        rows = self.cluster.place(self.cluster.apply(client.V1Deployment(
            metadata=client.V1ObjectMeta(name="web"),
            spec=client.V1DeploymentSpec(selector=client.V1LabelSelector(match_labels=labels),
                                         template=client.V1PodTemplateSpec(client.V1ObjectMeta(labels=labels), spec)),
        ), namespace="shop"))
        self.assertEqual([(row["workload"], row["status"], row["placed"]) for row in rows.workloads],
                         [("shop/Deployment/web", "stuck", 0)])

    def test_a_block_commits_unless_it_raises_or_is_a_trial(self):
        with self.cluster.trial() as trial:
            trial.remove("Node", "a")
        with self.assertRaises(KeyError), self.cluster.transaction() as changes:
            changes.remove("Node", "a")
            raise KeyError
        with self.cluster.transaction() as changes:
            changes.put(node("c"))
            savepoint = changes.savepoint()
            changes.remove("Node", "b")
            changes.rollback_to(savepoint)
            self.assertEqual(self.cluster.nodes(), ["a", "b"])
        self.assertEqual(self.cluster.nodes(), ["a", "b", "c"])
        self.assertRaisesRegex(stowage.Error, "closed", changes.nodes)

    def test_pods_come_and_go(self):
        self.cluster.put(pod("p"))
        self.assertEqual(self.cluster.feasible_nodes("default/p"), ["a", "b"])
        self.cluster.assume("default/p", "b")
        self.assertTrue(self.cluster.forget("default/p"))
        self.assertEqual(self.cluster.place("default/p")[0]["node"], "a")
        self.assertTrue(self.cluster.confirm("default/p"))
        self.assertEqual([each["name"] for each in self.cluster.pods("a")], ["p"])
        self.assertEqual(len(self.cluster.displace("a")), 1)
        self.assertTrue(self.cluster.remove_pod("default/p"))
        self.assertEqual((self.cluster.find_pod("default/p"), self.cluster.self_check()), (None, []))

    def test_typed_questions(self):
        self.assertEqual(self.cluster.capacity(pod("p"), exclude_nodes="a")["capacity"], 4)
        self.assertEqual(self.cluster.try_place(pod("p", 5))["causes"][0]["cause"], "Insufficient cpu")
        self.assertEqual(self.cluster.explain("p", pod("p"))["tied"], ["a", "b"])
        grown = self.cluster.what_if(pod("p", 5), add_nodes_like=node("big", 8), count="auto")
        self.assertEqual(grown["nodesAdded"], 1)
        self.assertEqual(self.cluster.usage()["nodes"][0]["cpuMilli"], 4000)
        self.assertEqual(len(self.cluster.plan_consolidate(pod("p"))["freed"]), 1)
        self.assertEqual(self.cluster.plan_provision(pod("p", 5), catalogue=node("big", 8))["nodes"], {"big": 1})
        self.assertEqual(self.cluster.plan_drain(node={"a", "b"})["waves"][0]["nodes"], ["a", "b"])

    def test_an_error_names_its_cause_and_changes_nothing(self):
        with self.assertRaisesRegex(stowage.Error, "default/bad") as caught:
            self.cluster.put(node("c"), pod("bad", "2 cores"))
        self.assertEqual((caught.exception.code, self.cluster.nodes()), ("invalidInput", ["a", "b"]))
        self.assertRaisesRegex(stowage.Error, "withPendng", self.cluster.what_if, with_pendng=True)
        self.assertRaises(TypeError, self.cluster.find_pod, 3)
        self.assertRaises(stowage.Error, stowage.Cluster, kubernetes_version="0.1")

    def test_other_threads_run_meanwhile_and_ctrl_c_stops_a_question(self):
        self.cluster.put(node(f"n{number}") for number in range(8))
        with ThreadPoolExecutor(4) as pool:
            counts = list(pool.map(lambda cpus: self.cluster.capacity(pod("p", cpus))["capacity"], (1, 2, 3, 4)))
        self.assertEqual(counts, [40, 20, 10, 10])
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        threading.Timer(0.05, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
        self.assertRaises(KeyboardInterrupt, self.cluster.capacity, pod("nothing", 0))
        self.assertEqual(self.cluster.pods(), [])
