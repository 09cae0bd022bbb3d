"""Admission that differs between clusters: optional plugins, and what webhooks added to the pods that run."""

from __future__ import annotations

import copy

from program import Object, ProgramTest, node, pod


def namespace(annotation: str, value: str) -> Object:
    return {"apiVersion": "v1", "kind": "Namespace",
            "metadata": {"name": "default", "annotations": {annotation: value}}}


def container(name: str, cpus: int, image: str = "app:1") -> Object:
    return {"name": name, "image": image, "resources": {"requests": {"cpu": cpus}}}


def web(replicas: int, *containers: Object, **labels: str) -> Object:
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {
        "replicas": replicas, "selector": {"matchLabels": {"app": "web"}}, "strategy": {"type": "Recreate"},
        "template": {"metadata": {"labels": {"app": "web"} | labels}, "spec": {"containers": list(containers)}}}}


def running(deployment: Object, *containers: Object, **spec: object) -> list[Object]:
    """The Deployment, its ReplicaSet, and one pod on node a that has these containers."""
    def owned_by(kind: str, name: str) -> Object:
        return {"ownerReferences": [{"apiVersion": "apps/v1", "kind": kind, "name": name, "controller": True}]}

    replica_set = copy.deepcopy(deployment) | {"kind": "ReplicaSet"}
    del replica_set["spec"]["strategy"]
    replica_set["metadata"] = {"name": "web-1"} | owned_by("Deployment", "web")
    metadata = {"labels": {"app": "web"}, "uid": "1"} | owned_by("ReplicaSet", "web-1")
    return [deployment, replica_set, pod("web-1-a", metadata=metadata, nodeName="a", containers=containers, **spec)]


class Plugins(ProgramTest):
    def test_a_namespace_selects_nodes_unless_that_is_turned_off(self) -> None:
        for annotation in ("scheduler.alpha.kubernetes.io/node-selector", "openshift.io/node-selector"):
            state = self.file(node("a", 8), node("b", 2, pool="team"), namespace(annotation, "pool=team"))
            place = ("place", "--state", state, "-f", self.file(pod("p")))
            self.assertEqual(self.answer(*place)["pods"][0]["node"], "b")
            self.assertEqual(self.answer(*place, "--admission-plugins=-PodNodeSelector")["pods"][0]["node"], "a")

    def test_a_malformed_selector_refuses_the_pod(self) -> None:
        state = self.file(node("a"), namespace("openshift.io/node-selector", "pool in (team)"))
        [row] = self.answer("place", "--state", state, "-f", self.file(pod("p")), code=1)["pods"]
        self.assertEqual(row["status"], "rejected")
        self.assertIn("key=value", row["message"])

    def test_an_extended_resource_brings_its_toleration_on_request(self) -> None:
        gpu_node = node("a") | {"spec": {"taints": [{"key": "example.com/gpu", "effect": "NoSchedule"}]}}
        gpu_node["status"]["allocatable"]["example.com/gpu"] = 1
        train = pod("train", containers=[{"name": "main", "resources": {"limits": {"example.com/gpu": 1}}}])
        place = ("place", "--state", self.file(gpu_node), "-f", self.file(train))
        self.stowage(*place, code=1)
        self.stowage(*place, "--admission-plugins", "NodeRestriction, ExtendedResourceToleration")

    def test_a_name_that_is_wrong_or_not_modelled_is_refused(self) -> None:
        place = ("place", "--state", self.file(node("a")))
        self.assert_refused('did you mean "PodNodeSelector"', *place, "--admission-plugins", "PodNodeSelectors")
        self.assert_refused("without the admission plugin LimitRanger", *place, "--admission-plugins=-LimitRanger")


class Injected(ProgramTest):
    def placed(self, state: list[Object], release: Object, *flags: str) -> int:
        answer = self.answer("place", "--state", self.file(node("a", 6), *state), "-f", self.file(release), *flags,
                             code=1)
        self.assertTrue(any("admission" in warning for warning in answer["warnings"]), answer["warnings"])
        return answer["workloads"][0]["placed"]

    def test_a_sidecar_goes_into_new_pods(self) -> None:
        state = running(web(1, container("main", 1)), container("main", 1), container("proxy", 1))
        self.assertEqual(self.placed(state, web(9, container("main", 1))), 3)
        self.assertEqual(self.placed(state, web(9, container("main", 2, "app:2"))), 2)
        self.assertEqual(self.placed(state, web(9, container("main", 2, "app:2")), "--replace"), 2)
        self.assertEqual(self.placed(state, web(9, container("main", 1), container("proxy", 2))), 2)
        self.assertEqual(self.placed(state, web(9, container("main", 1), **{"sidecar.istio.io/inject": "false"})), 6)

    def test_a_larger_request_is_a_floor(self) -> None:
        state = running(web(1, container("main", 1)), container("main", 2))
        self.assertEqual(self.placed(state, web(9, container("main", 1, "app:2"))), 3)
        self.assertEqual(self.placed(state, web(9, container("main", 3))), 2)

    def test_a_native_sidecar_runs_beside_the_init_containers_after_it(self) -> None:
        def with_setup(replicas: int) -> Object:
            deployment = web(replicas, container("main", 1))
            deployment["spec"]["template"]["spec"]["initContainers"] = [container("setup", 2)]
            return deployment

        sidecar = container("proxy", 1) | {"restartPolicy": "Always"}
        state = running(with_setup(1), container("main", 1), initContainers=[sidecar, container("setup", 2)])
        self.assertEqual(self.placed(state, with_setup(9)), 2)

    def test_an_added_rule_holds_for_new_pods(self) -> None:
        apart = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [
            {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "web"}}}]}}
        state = running(web(1, container("main", 1)), container("main", 1), affinity=apart)
        self.assertEqual(self.placed(state, web(2, container("main", 1, "app:2"))), 1)

    def test_a_container_that_the_release_drops_is_not_put_back(self) -> None:
        both = container("main", 1), container("proxy", 1)
        state = self.file(node("a", 6), *running(web(1, *both), *both))
        self.assertEqual(self.answer("place", "--state", state, "-f", self.file(web(6, both[0])))["warnings"], [])

    def test_a_replacement_gets_the_sidecar(self) -> None:
        state = running(web(1, container("main", 1)), container("main", 1), container("proxy", 1))
        for cpus, code in ((1, 1), (2, 0)):
            self.stowage("what-if", "--state", self.file(node("a"), node("b", cpus), *state), "--drain", "a", code=code)
