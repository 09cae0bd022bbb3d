"""--kubernetes-version, --feature-gates and `stowage compare`."""

from __future__ import annotations

from program import Object, ProgramTest, node, pod, stream


def node_of_version(name: str, version: str) -> Object:
    made = node(name)
    made["status"]["nodeInfo"] = {"kubeletVersion": version}
    return made


def greedy_pod() -> Object:
    """Its container fits a node of 4 CPUs. Its pod-level request, which counts from 1.34, does not."""
    return pod("greedy", resources={"requests": {"cpu": 8}})


class FlagsTest(ProgramTest):
    def test_a_field_that_the_release_drops_gets_a_warning(self) -> None:
        given = ("place", "--state", self.file(node("a")), "-f", self.file(greedy_pod()))
        self.assertEqual(self.answer(*given, code=1)["kubernetesVersion"], "1.34")
        older = self.answer(*given, "--kubernetes-version", "v1.33.4-eks-1")
        self.assertEqual(older["kubernetesVersion"], "1.33")
        self.assertIn("PodLevelResources", " ".join(older["warnings"]))
        self.answer(*given, "--kubernetes-version", "1.33", "--feature-gates", "PodLevelResources=true", code=1)

    def test_auto_takes_the_version_of_the_state_even_from_a_pipe(self) -> None:
        state = stream(node_of_version("a", "v1.32.3"))
        given = ("place", "--state", "-", "-f", self.file(pod("p")))
        self.assertIn("--kubernetes-version", " ".join(self.answer(*given, stdin=state)["warnings"]))
        answer = self.answer(*given, "--kubernetes-version", "auto", stdin=state)
        self.assertEqual((answer["kubernetesVersion"], answer["warnings"]), ("1.32", []))

    def test_the_servers_version_outranks_the_kubelets(self) -> None:
        system = {"apiVersion": "v1", "kind": "Namespace",
                  "metadata": {"name": "kube-system", "annotations": {"stowage.io/kubernetes-version": "v1.35.1"}}}
        state = self.file(node_of_version("a", "v1.32.3"), system)
        answer = self.answer("place", "--state", state, "--kubernetes-version", "auto")
        self.assertEqual(answer["kubernetesVersion"], "1.35")

    def test_a_podspec_is_read_as_the_release_reads_it(self) -> None:
        given = ("capacity", "--state", self.file(node("a")), "--podspec", self.file(greedy_pod()))
        self.assertEqual(self.stowage(*given).stdout, "0\n")
        self.assertEqual(self.stowage(*given, "--kubernetes-version", "1.33").stdout, "4\n")

    def test_what_is_not_modelled_is_refused(self) -> None:
        given = ("place", "--state", self.file(node("a")))
        self.assert_refused("1.30 is not modelled", *given, "--kubernetes-version", "1.30")
        self.assert_refused("has no feature gate GenericWorkload", *given, "--feature-gates", "GenericWorkload=true")
        self.assert_refused("is not modelled", *given, "--feature-gates", "SidecarContainers=false")
        self.stowage(*given, "--feature-gates", "KubeletTracing=true")


class CompareTest(ProgramTest):
    def test_a_pod_that_no_longer_fits_names_the_filter(self) -> None:
        given = ("compare", "--state", self.file(node("a")), "-f", "-")
        manifests = stream(greedy_pod(), pod("modest"))
        answer = self.answer(*given, "--kubernetes-version", "1.33", "--to-version", "1.34", stdin=manifests, code=1)
        (changed,) = answer["pods"]
        self.assertEqual((changed["pod"], changed["noLongerFits"], changed["plugin"]),
                         ("default/greedy", True, "NodeResourcesFit"))
        self.assertEqual((answer["compared"], answer["kubernetesVersion"], answer["toKubernetesVersion"]),
                         (2, "1.33", "1.34"))
        self.stowage(*given, "--to-version", "1.33", stdin=manifests)

    def test_a_pod_that_moves_names_the_score(self) -> None:
        arguments = {"scoringStrategy": {"type": "MostAllocated"}}
        packing = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
                   "profiles": [{"pluginConfig": [{"name": "NodeResourcesFit", "args": arguments}]}]}
        given = ("compare", "--state", self.file(node("large", 16), node("small", 4)), "-f", self.file(pod("p", 2)))
        config = self.file(packing | {"profiles": [packing["profiles"][0] | {
            "plugins": {"score": {"disabled": [{"name": "NodeResourcesBalancedAllocation"}]}}}]})
        (changed,) = self.answer(*given, "--to-config", config)["pods"]
        self.assertEqual((changed["from"]["node"], changed["to"]["node"]), ("large", "small"))
        self.assertEqual(changed["plugin"], "NodeResourcesFit")

    def test_it_needs_something_to_compare_with(self) -> None:
        given = ("compare", "--state", self.file(node("a")))
        self.assert_refused("--to-version", *given)
        self.assertIn("Nothing changes", self.stowage(*given, "--to-version", "1.36").stdout)
