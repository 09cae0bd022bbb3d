"""Custom resources: the built-in table of kinds, the user's own rows, and resources that already run."""

from __future__ import annotations

import re
from collections import Counter

import yaml
from program import ROOT, Object, ProgramTest, node, pod

ZONE = "topology.kubernetes.io/zone"
CASES = yaml.safe_load((ROOT / "tests/cli/custom_kinds.yaml").read_text())["cases"]
STORAGE = {"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "provisioner": "disks.example.com",
           "metadata": {"name": "disks", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}},
           "volumeBindingMode": "WaitForFirstConsumer"}


def resource(version: str, kind: str, name: str = "x", **spec: object) -> Object:
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec}


def template(cpus: int = 1, image: str = "app:1", **metadata: object) -> Object:
    return {"metadata": {"labels": {"app": "web"}} | metadata,
            "spec": {"containers": [{"name": "main", "image": image, "resources": {"requests": {"cpu": cpus}}}]}}


def owned_by(owner: Object) -> Object:
    return {"ownerReferences": [{"apiVersion": owner["apiVersion"], "kind": owner["kind"], "controller": True,
                                 "name": owner["metadata"]["name"]}]}


class KindsTest(ProgramTest):
    def place(self, state: list[Object], applied: list[Object], *flags: str, code: int = 0) -> Object:
        return self.answer("place", "--state", self.file(*state), "-f", self.file(*applied), *flags, code=code)

    def assert_row(self, answer: Object, status: str, wanted: int, placed: int) -> None:
        self.assertEqual([(row["status"], row["wanted"], row["placed"]) for row in answer["workloads"]],
                         [(status, wanted, placed)])


class BuiltInRows(KindsTest):
    def test_each_kind_asks_for_just_what_its_operator_would(self) -> None:
        """It fits a node of exactly that size, and not one with less of either resource."""
        for case in CASES:
            applied = [{"metadata": {"name": "x"}} | each for each in case["apply"]]
            for less_cpu, less_memory in ((0, 0), (1, 0), (0, 1)):
                if less_memory > case.get("mebibytes", 0):
                    continue
                with self.subTest(case["name"], less_cpu=less_cpu, less_memory=less_memory):
                    only = node("a")
                    only["status"]["allocatable"] |= {"cpu": f"{case['millicores'] - less_cpu}m",
                                                      "memory": f"{case.get('mebibytes', 0) - less_memory}Mi"}
                    answer = self.place([only, STORAGE], applied, "--adopt", "volcano", code=less_cpu + less_memory)
                    self.assertEqual(sum(row["wanted"] for row in answer["workloads"]), case["pods"])
                    self.assertLessEqual({row["workload"] for row in answer["pods"] + answer["workloads"]},
                                         {f"default/{each['kind']}/{each['metadata']['name']}" for each in applied})

    def test_exclusive_topology_gives_each_job_a_domain_of_its_own(self) -> None:
        nodes = [node(f"{zone}{i}", **{ZONE: zone}) for zone in "ab" for i in range(2)]
        for replicas, code in ((2, 0), (3, 1)):
            jobs = resource("jobset.x-k8s.io/v1alpha2", "JobSet", replicatedJobs=[
                {"name": "w", "replicas": replicas, "template": {"spec": {"parallelism": 2, "template": template()}}}])
            jobs["metadata"]["annotations"] = {"alpha.jobset.sigs.k8s.io/exclusive-topology": ZONE}
            zones = [row.get("node", "-")[0] for row in self.place(nodes, [jobs], code=code)["pods"]]
            self.assertEqual("".join(zones), "aabb--"[:2 * replicas])

    def test_kueue_puts_all_the_jobs_of_a_pod_set_into_one_domain(self) -> None:
        pods = template(2, annotations={"kueue.x-k8s.io/podset-required-topology": ZONE})
        jobs = resource("jobset.x-k8s.io/v1alpha2", "JobSet", replicatedJobs=[
            {"name": "w", "replicas": 2, "template": {"spec": {"parallelism": 2, "template": pods}}}])
        answer = self.place([node("a", 4, **{ZONE: "a"}), node("b", 8, **{ZONE: "b"})], [jobs])
        self.assertEqual(Counter(row["node"] for row in answer["pods"]), {"b": 4})

    def test_a_volcano_job_is_a_gang(self) -> None:
        job = resource("batch.volcano.sh/v1alpha1", "Job", tasks=[
            {"name": "w", "replicas": 3, "minAvailable": 2, "template": template()},
            {"name": "leader", "replicas": 1, "template": template(8)}])
        self.assert_row(self.place([node("a")], [job], "--adopt", "volcano", code=1), "stuck", 4, 0)

    def test_postgres_instances_keep_apart_if_they_must(self) -> None:
        cluster = resource("postgresql.cnpg.io/v1", "Cluster", instances=3, storage={"size": "1Gi"},
                           affinity={"podAntiAffinityType": "required"})
        self.assert_row(self.place([node("a"), node("b"), STORAGE], [cluster], code=1), "stuck", 3, 2)

    def test_only_kueue_lifts_a_suspension(self) -> None:
        for suspended in (resource("batch/v1", "Job", suspend=True, template=template(8)),
                          resource("ray.io/v1", "RayCluster", suspend=True, headGroupSpec={"template": template(8)})):
            self.assertEqual(self.place([node("a")], [suspended])["pods"], [])
            suspended["metadata"]["labels"] = {"kueue.x-k8s.io/queue-name": "team"}
            self.assertIn("Kueue", self.place([node("a")], [suspended], code=1)["warnings"][0])


class Unknown(KindsTest):
    def test_a_resource_that_shows_pods_is_unknown_unless_ignored(self) -> None:
        for field, spec in (("spec.nodes[0].podTemplate", {"nodes": [{"podTemplate": {"spec": {"priority": 1}}}]}),
                            ("spec.pods.spec.containers", {"pods": template()}),
                            ("spec.resources", {"resources": {"requests": {"memory": "1Gi"}}}),
                            ("spec.steps[0]", {"steps": [{"image": "app", "script": "true"}]})):
            applied = [resource("example.com/v1", "Search", **spec)]
            [row] = self.place([node("a")], applied, code=3)["workloads"]
            self.assertEqual((row["workload"], row["status"]), ("default/Search/x", "unknown"))
            self.assertIn(f"it holds {field},", row["message"])
        for name in ("Search", "search.example.com"):
            self.assertEqual(self.place([node("a")], applied, "--ignore-kind", name)["workloads"], [])
        self.place([node("a")], applied, "--ignore-kind", "Search.other.example", code=3)
        self.place([node("a"), *applied], [pod("p")])

    def test_every_question_says_so(self) -> None:
        search = resource("example.com/v1", "Search", pods=template())
        files = "--state", self.file(node("a"), node("b")), "-f", self.file(search, pod("p"))
        self.assertEqual(self.answer("capacity", *files, code=3)["capacity"], 0)
        self.assertEqual(self.answer("capacity", *files, "--ignore-kind", "Search")["capacity"], 8)
        self.stowage("what-if", *files, "--drain", "b", code=3)

    def test_definitions_policies_and_test_hooks_make_no_pods(self) -> None:
        hook = resource("example.com/v1", "Search", pods=template())
        hook["metadata"]["annotations"] = {"helm.sh/hook": "test"}
        applied = [resource("kyverno.io/v1", "ClusterPolicy", rules=[{"validate": {"pattern": template()}}]),
                   resource("argoproj.io/v1alpha1", "WorkflowTemplate", templates=[{"container": {"image": "app"}}]),
                   resource("cert-manager.io/v1", "Certificate", secretName="tls"), hook]
        self.assertEqual(self.place([node("a")], applied)["workloads"], [])

    def test_a_known_kind_that_cannot_be_sized_says_why(self) -> None:
        rollout = "argoproj.io/v1alpha1", "Rollout"
        for words, applied in (
                ("Deployment web, which is not", resource(*rollout, workloadRef={"kind": "Deployment", "name": "web"})),
                ("spec.template.spec", resource(*rollout, replicas=2)),
                ('"2 gigs" is not a size', resource("sparkoperator.k8s.io/v1beta2", "SparkApplication",
                                                    driver={"memory": "2 gigs"})),
                ("over 20,000 parts", resource("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", replicas=10 ** 6))):
            self.assertIn(words, self.place([node("a")], [applied], code=3)["workloads"][0]["message"])


class OwnRows(KindsTest):
    def kinds(self, text: str) -> tuple[str, str]:
        (self.folder / "kinds.yaml").write_text(text)
        return "--kinds", str(self.folder / "kinds.yaml")

    def test_the_example_of_the_docs(self) -> None:
        [text] = re.findall(r"```yaml\n(kinds:.*?)```", (ROOT / "docs/custom-kinds.md").read_text(), re.DOTALL)
        two = {"requests": {"cpu": 2}}
        applied = [resource("example.com/v1", "Cache", tiers=[{"name": "hot", "size": 2, "resources": two},
                                                              {"name": "cold", "resources": two}]),
                   resource("example.com/v1", "CacheSettings", resources=two)]
        answer = self.place([node("a")], applied, *self.kinds(text), code=1)
        self.assert_row(answer, "stuck", 3, 2)
        self.assertEqual([row["pod"] for row in answer["pods"]], ["default/x-hot-0", "default/x-hot-1",
                                                                  "default/x-cold-0"])

    def test_expressions(self) -> None:
        applied = [resource("ray.io/v1", "RayCluster", n=3, off=False, list=[4, 5], map={"a.b": "7"})]
        for expression, text in (("1 + 2 * spec.n - 1", "6"), ("spec.none.deeper ?? spec.none + 1 ?? 9", "9"),
                                 ("spec.off ?? true", "false"), ("!spec.off && spec.n > 2 || false", "true"),
                                 ("spec.map['a.b'] * spec.list[1]", "35"), ("max(spec.list, null, 1)", "5"),
                                 ("sum(range(4))", "6"), ("entries(spec.map)[0].key", "a.b"),
                                 ("if(spec.list[2], 1)", ""), ("jvmMebibytes('2GB')", "2048")):
            row = {"group": "ray.io", "kind": "RayCluster", "unknown": f"<$({expression})>"}
            answer = self.place([node("a")], applied, "--kinds", self.file({"kinds": [row]}), code=3)
            self.assertTrue(answer["workloads"][0]["message"].endswith(f"<{text}>"), answer["workloads"])

    def test_a_mistake_names_its_line_and_field(self) -> None:
        for words, line in (("kinds.yaml:4: kinds[0].pod", "pod: []"),
                            ("write a path as $(spec.template)", "pods: {template: spec.template}"),
                            ('"size" is not one of resource,', "unknown: $(size)"),
                            ("expected ) at the end", "unknown: $(spec.size"),
                            ('"len" is not a function', "unknown: $(len(spec))"),
                            ("is not one of $for", "unknown: {$when: true}")):
            flags = self.kinds(f"kinds:\n- group: example.com\n  kind: Cache\n  {line}\n")
            self.assert_refused(words, "place", "--state", self.file(node("a")), *flags)


class AlreadyRunning(KindsTest):
    def rollout(self, replicas: int, image: str, **strategy: object) -> Object:
        return resource("argoproj.io/v1alpha1", "Rollout", replicas=replicas, template=template(1, image),
                        selector={"matchLabels": {"app": "web"}}, strategy=strategy)

    def test_a_rollout_follows_its_strategy(self) -> None:
        labels = {"app": "web", "rollouts-pod-template-hash": "1"}
        replica_set = resource("apps/v1", "ReplicaSet", "x-1", replicas=2, selector={"matchLabels": labels},
                               template=template(labels=labels))
        replica_set["metadata"] |= owned_by(self.rollout(2, ""))
        state = [replica_set, *(pod(f"x-1-{i}", metadata={"labels": labels} | owned_by(replica_set), nodeName="a",
                                    **template()["spec"]) for i in range(2))]
        for cpus, release, row in ((2, self.rollout(2, "app:1", blueGreen={}), ("unchanged", 2, 2)),
                                   (3, self.rollout(4, "app:1", canary={}), ("stuck", 4, 3)),
                                   (2, self.rollout(2, "app:2", canary={}), ("stuck", 2, 0)),
                                   (2, self.rollout(2, "app:2", canary={"maxUnavailable": 1}), ("complete", 2, 2)),
                                   (3, self.rollout(2, "app:2", canary={}), ("complete", 2, 2)),
                                   (3, self.rollout(2, "app:2", blueGreen={}), ("stuck", 2, 1)),
                                   (4, self.rollout(2, "app:2", blueGreen={}), ("complete", 2, 2))):
            with self.subTest(cpus=cpus, spec=release["spec"]):
                self.assert_row(self.place([node("a", cpus), *state], [release], code=int(row[0] == "stuck")), *row)

    def test_pods_that_an_operator_owns_stay_or_pass_on_their_claims(self) -> None:
        def cluster(instances: int, cpus: int) -> Object:
            return resource("postgresql.cnpg.io/v1", "Cluster", instances=instances, storage={"size": "1Gi"},
                            resources={"requests": {"cpu": cpus}})

        size = {"storage": "1Gi"}
        volume = resource("v1", "PersistentVolume", "disk", capacity=size, accessModes=["ReadWriteOnce"], nodeAffinity={
            "required": {"nodeSelectorTerms": [{"matchExpressions": [
                {"key": "kubernetes.io/hostname", "operator": "In", "values": ["a"]}]}]}})
        claim = resource("v1", "PersistentVolumeClaim", "x-3", volumeName="disk", accessModes=["ReadWriteOnce"],
                         resources={"requests": size})
        claim["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
        instance = pod("x-3", metadata=owned_by(cluster(1, 1)), nodeName="a",
                       containers=[{"name": "postgres", "image": "pg", "resources": {"requests": {"cpu": 1}}}],
                       volumes=[{"name": "pgdata", "persistentVolumeClaim": {"claimName": "x-3"}}])
        state = [node("a", 2), node("b", 8), STORAGE, volume, claim, instance]
        self.assert_row(self.place(state, [cluster(1, 1)]), "unchanged", 1, 1)
        self.assertEqual([row["pod"] for row in self.place(state, [cluster(2, 1)])["pods"]], ["default/x-4"])
        self.assertEqual([row["node"] for row in self.place(state, [cluster(1, 2)])["pods"]], ["a"])
        self.assert_row(self.place(state, [cluster(1, 3)], code=1), "stuck", 1, 0)

    def test_the_stateful_set_of_an_operator_is_rolled_out_only_if_its_pods_differ(self) -> None:
        def prometheus(cpus: int) -> Object:
            return resource("monitoring.coreos.com/v1", "Prometheus", resources={"requests": {"cpu": cpus}})

        labels = {"app.kubernetes.io/name": "prometheus", "app.kubernetes.io/instance": "x",
                  "operator.prometheus.io/shard": "0", "app.kubernetes.io/version": "3"}
        containers = [{"name": "prometheus", "image": "prometheus:3", "resources": {"requests": {"cpu": 1}}},
                      {"name": "config-reloader", "resources": {"requests": {"cpu": "10m", "memory": "50Mi"}}}]
        pods = resource("apps/v1", "StatefulSet", "prometheus-x", replicas=1, selector={"matchLabels": labels},
                        template={"metadata": {"labels": labels}, "spec": {"containers": containers}})
        pods["metadata"] |= {"uid": "1"} | owned_by(prometheus(1))
        state = [node("a", 3), pods,
                 pod("prometheus-x-0", metadata={"labels": labels} | owned_by(pods), nodeName="a",
                     containers=containers)]
        self.assert_row(self.place(state, [prometheus(1)]), "unchanged", 1, 1)
        self.assert_row(self.place(state, [prometheus(2)]), "complete", 1, 1)
        self.assert_row(self.place(state, [prometheus(3)], code=1), "stuck", 1, 0)

    def test_the_running_jobs_of_a_scaled_job_keep_their_room(self) -> None:
        jobs = resource("keda.sh/v1alpha1", "ScaledJob", jobTargetRef={"template": template(3)})
        busy = pod("x-a", metadata={"labels": {"scaledjob.keda.sh/name": "x"}}, nodeName="a", **template(3)["spec"])
        for state in ([node("a"), busy], [node("a"), busy, jobs]):
            self.place(state, [jobs, pod("newcomer", 2)], code=1)

    def test_applying_a_resource_again_changes_nothing(self) -> None:
        saved = str(self.folder / "saved")
        for case in CASES:
            with self.subTest(case["name"]):
                applied = self.file(*({"metadata": {"name": "x"}} | each for each in case["apply"]))
                flags = "-f", applied, "--adopt", "volcano"
                self.answer("place", "--state", self.file(node("a", 64), STORAGE), *flags, "--save-state", saved)
                self.assertEqual(self.answer("place", "--state", saved, *flags)["pods"], [])
