#include <doctest/doctest.h>

#include "kube/input/causes.h"
#include "tests/kube/decode/reading.h"

namespace stowage::kube {
namespace {

using testing::Reading;
using testing::repeated;
using testing::sample_pod_json;

struct Mistake {
  std::string input;
  std::string message;  // A part of it.
};

// The given lines start on line 6.
std::string pod_with_spec(const std::string& lines) {
  return "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers: [{name: main}]\n  " + lines +
         "\n";
}

std::string pod_with_container(const std::string& fields) {
  return pod_with_spec("initContainers: [{name: first, " + fields + "}]");
}

void check_errors(std::initializer_list<Mistake> mistakes) {
  for (const Mistake& mistake : mistakes) {
    CAPTURE(mistake.input.substr(0, 300));
    const std::string error = Reading(mistake.input).error;
    CAPTURE(error);
    CHECK(error.find(mistake.message) != std::string::npos);
  }
}

TEST_CASE("an error names the file, the line, the object and the field") {
  CHECK(Reading("# first\n---\n" + pod_with_spec("overhead:\n    memory: 1Gi\n\n    cpu: 2 cores")).error ==
        R"(in.yaml:11: Pod default/a: spec.overhead.cpu: "2 cores" is not a quantity; try 2, 500m or 1Gi)");
  CHECK(
      Reading("{\"items\": [\n" + sample_pod_json("a") + ",\n" +
              sample_pod_json("b",
                              "\"hostname\": \"}\\\"\", \"priority\": 1,\n\"tolerations\": [{\"key\": "
                              "\"k\"},\n{\"key\": 5}]") +
              "]}")
          .error ==
      "in.yaml:5: Pod default/b: spec.tolerations[1].key: must be a string, not a number; put it in quotes");
}

TEST_CASE("what placement reads is checked as the API server checks it") {
  const std::string required = "requiredDuringSchedulingIgnoredDuringExecution";
  const std::string spread = "topologySpreadConstraints: [{topologyKey: zone, ";
  check_errors({
      {sample_pod_json("Big_Name"), R"(metadata.name: "Big_Name" is not a valid name)"},
      {"{apiVersion: v1, kind: Node, metadata: {}}", "Node: metadata.name: is required"},
      {"{apiVersion: v1, kind: Node, metadata: {name: a, labels: {a b: c}}}", "is not a valid key"},
      {"{apiVersion: v1, kind: Node, metadata: {name: a, labels: {spot: yes}}}",
       "labels.spot: must be a string"},
      {"{apiVersion: v1, kind: Node, metadata: {name: a, creationTimestamp: 2025-02-30T00:00:00Z}}",
       "is not a time"},
      {"{apiVersion: v1, kind: Node, metadata: {name: a}, spec: {taints: [{key: k}]}}",
       "taints[0].effect: is required"},
      {"{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {container: []}}",
       R"(spec.containers: is required (spec.container: Kubernetes 1.34 has no such field, so it is ignored; did you mean "containers"?))"},
      {pod_with_spec("priority: 1.5"), "spec.priority: 1.5 is not a whole number"},
      {pod_with_spec("priority: 2147483648"), "does not fit in 32 bits"},
      {pod_with_spec("priority: '1'"), "must be a number, not a string"},
      {pod_with_spec("nodeSelector: [a]"), "must be a mapping, not a list"},
      {pod_with_spec("tolerations: [{key: k, effect: noschedule}]"),
       "is not supported; use one of NoSchedule, PreferNoSchedule, NoExecute"},
      {pod_with_spec("tolerations: [{value: v}]"), "operator: must be Exists if there is no key"},
      {pod_with_spec("volumes: [{name: v, persistentVolumeClaim: {}}]"), "claimName: is required"},
      {pod_with_spec(spread + "maxSkew: 0, whenUnsatisfiable: DoNotSchedule}]"),
       "maxSkew: must be at least 1, not 0"},
      {pod_with_spec(spread + "maxSkew: 1}]"), "whenUnsatisfiable: is required"},
      {pod_with_spec("affinity: {podAffinity: {" + required + ": [{}]}}"), "topologyKey: is required"},
      {pod_with_spec("affinity: {nodeAffinity: {" + required + ": {}}}"), "nodeSelectorTerms: is required"},
      {pod_with_spec("affinity: {nodeAffinity: {" + required +
                     ": {nodeSelectorTerms: [{matchExpressions: [{key: k, operator: In}]}]}}}"),
       "values: must have a value with the operator In"},
      {pod_with_container("resources: {limits: {cpu: -1}}"), "limits.cpu: must not be negative"},
      {pod_with_container("resources: {limits: {cpu: ''}}"), "is not a quantity"},
      {pod_with_container("resources: {limits: {memory: 1GB}}"), "is not a quantity"},
      {pod_with_container("resources: {limits: {memroy: 1}}"), R"(did you mean "memory"?)"},
      {pod_with_container("ports: [{containerPort: 1, hostPort: 65536}]"), "must be from 0 to 65535"},
      {"{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {selector: {matchLabels: {a: b}}, "
       "template: {spec: {containers: [{}]}}}}",
       "spec.selector: does not match the labels of the pod template"},
      {"{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {parallelism: -1, template: {spec: "
       "{containers: [{}]}}}}",
       "parallelism: must be at least 0"},
  });
}

TEST_CASE("an object that the API server has stored is taken as it stands, unless it is applied") {
  const std::string stored =
      "{apiVersion: v1, kind: Pod, metadata: {name: Odd, uid: u}, spec: {futureField: 1}}";
  CHECK(Reading(stored).summary() == "Pod default/Odd");
  CHECK(Reading(stored).warnings.empty());
  CHECK(!Reading(stored, {.applied = true}).error.empty());
}

TEST_CASE("a file of the wrong sort gets a message that names the cause") {
  const std::string helm(cause::kHelmTemplate);
  check_errors({
      {"NAME     STATUS   ROLES    AGE   VERSION\nnode-1   Ready    <none>   5d    v1.34.3\n",
       "with -o json"},
      {"NAMESPACE   NAME   READY\nshop   a: b   0/1\n", std::string(cause::kTable)},
      {"node/a\nnode/b\n", "-o json"},
      {"Name:         node-1\nRoles:  <none>\n", "`kubectl describe`"},
      {R"({"kind": "Table", "apiVersion": "meta.k8s.io/v1", "rows": []})", "with -o json"},
      {R"({"kind": "Status", "apiVersion": "v1", "status": "Failure"})", "an error from the API server"},
      {"{{- if .Values.enabled }}\n" + pod_with_spec("") + "{{- end }}\n", helm},
      {pod_with_spec("priority: {{ .Values.priority }}"), "in.yaml:6: " + helm},
      {pod_with_spec("{{- with .Values.nodeSelector }}\n  nodeSelector: x\n  {{- end }}"), helm},
      {pod_with_spec("nodeSelector:\n{{ toYaml .Values.selector | indent 4 }}"), helm},
      {pod_with_spec("nodeName: node-{{ .Values.node }}"), helm},
      {pod_with_spec("") + pod_with_spec(""),
       "in.yaml:8: Pod a: kind: a second object starts here; put a line of `---`"},
      {pod_with_spec("a: 1\n\tb: 2"), "indent with spaces, not tabs"},
      {pod_with_spec("a: *nowhere"), R"(in.yaml:6: no anchor "nowhere")"},
      {"{\"items\": [\n{\"a\": 1\n\"b\": 2}]}", "in.yaml:3: this is not valid JSON"},
      {"{\"items\": [\n{\"a\": \"1,\n\"b\": 2}]}",
       "in.yaml:2: this is not valid JSON: a string is not closed"},
      {"{\"items\": [{}\n{}]}", "in.yaml:2: this is not valid JSON: a ','"},
      {"replicas: 3\n", "kind: is required; is this a Kubernetes object?"},
      {"apiVersion: v1\nKind: Pod\n", R"(did you mean "kind"?)"},
      {"{apiVersion: apps/v1, kind: deployment}",
       R"("deployment" is not a kind; did you mean "Deployment"?)"},
      {"{apiVersion: v1, kind: list, items: []}", R"(did you mean "List"?)"},
      {"{apiVersion: v1, kind: 'Pod '}", "is not a kind"},
      {"```yaml\nkind: Pod\n```", "remove the Markdown fence"},
      {"// a pod\n" + sample_pod_json("a") + "\nb: c", "a comment starts with #"},
      {"apiVersion:\xc2\xa0v1\nkind: Pod", "no-break space"},
      {"kind: Pod\n", "apiVersion: is required"},
      {"{apiVersion: extensions/v1beta1, kind: Deployment}", "Kubernetes 1.34 has Deployment in apps/v1"},
      {"a: b\n\x01\x02", "in.yaml:2: this is not JSON or YAML text"},
      {"PK\x03\x04rest", "this is a zip file"},
      {std::string("\xff\xfe{\0}", 5), "cut short"},
  });
}

TEST_CASE("a likely mistake gets one warning for each cause") {
  const auto warnings_of = [](const std::string& text, bool applied = true) {
    std::string all;
    const Reading reading(text + "\n---\n" + text, {.applied = applied});
    for (const std::string& warning : reading.warnings) all += warning + "\n";
    return reading.error + all;
  };
  const std::string unknown = ": Kubernetes 1.34 has no such field, so it is ignored";
  CHECK(warnings_of(pod_with_spec("nodeSelecter: {a: b}")) ==
        "in.yaml:6: Pod default/a: spec.nodeSelecter" + unknown + "; did you mean \"nodeSelector\"?\n");
  const Mistake mistakes[] = {
      {pod_with_container("resources: {request: {cpu: 1}}"), "did you mean \"requests\"?"},
      {pod_with_spec("node_selector: {a: b}"), "did you mean \"nodeSelector\"?"},
      {pod_with_spec("affinity: {nodeAffinity: {requiredDuringScheduling: {}}}"),
       "IgnoredDuringExecution\"?"},
      {pod_with_container("tolerations: []"), "does it belong one level further out?"},
      {pod_with_container("limits: {cpu: 1}"), "does it belong under \"resources\"?"},
      {pod_with_spec("workloadRef: {name: gang}"), "spec.workloadRef: this is newer than Kubernetes 1.34"},
      {pod_with_spec("tolerations: [{key: k, operator: Gt, value: '5'}]"), "operator: this is newer"},
      {"{apiVersion: apps/v1, kind: Deploymnet}", "did you mean \"Deployment\"?"},
      {"{apiVersion: argoproj.io/v1alpha1, kind: Rollout, spec: {template: {spec: {containers: []}}}}",
       "they are left out"},
      {"{apiVersion: v1, kind: Node, metadata: {name: a}, status: {capacity: {cpus: 1}}}",
       "did you mean \"cpu\"?"},
      {"{apiVersion: v1, kind: Node, metadata: {name: a}, status: {nodeInfo: {kubeletVersion: v1.31.2-eks}}}",
       "2 nodes have kubeletVersion \"v1.31.2-eks\""},
  };
  for (const Mistake& mistake : mistakes) {
    const std::string warnings = warnings_of(mistake.input);
    CAPTURE(warnings);
    CHECK(warnings.find(mistake.message) != std::string::npos);
    CHECK(warnings.find('\n') == warnings.size() - 1);
  }

  const std::string dump =
      "- {apiVersion: v1, kind: Node, metadata: {name: a, uid: n1}, status: {nodeInfo: {kubeletVersion: "
      "v1.34.1}}}\n"
      "- {apiVersion: v1, kind: Pod, metadata: {name: a, uid: p1, ownerReferences: "
      "[{apiVersion: apps/v1, kind: ReplicaSet, controller: true}]}}\n";
  CHECK(warnings_of(dump, false)
            .starts_with("the state has no Services, ReplicaSets, CSINodes, which can change the answer; "
                         "this gets every kind: kubectl get -A -o json nodes,pods,namespaces,services,"));
  CHECK(warnings_of(dump + "- {apiVersion: v1, kind: Service, metadata: {name: a}}\n"
                           "- {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: a, uid: r1}}\n"
                           "- {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: a}}",
                    false)
            .empty());
}

TEST_CASE("users' text in a message cannot act on a terminal") {
  const std::string error = Reading(sample_pod_json(R"(\u001b[2J\u009b)")).error;
  CHECK(error.starts_with(R"(in.yaml:1: Pod default/\x1b[2J\x9b: metadata.name: "\x1b[2J\x9b" is not)"));
}

TEST_CASE("the limits on counts and bytes hold on both sides") {
  const std::string node = R"({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n"}})"
                           "\n";
  const std::string text = repeated(node, 3) + sample_pod_json("a") + sample_pod_json("b");
  CHECK(Reading(text, {}, 1, {.nodes = 3, .pods = 2, .bytes = text.size()}).error.empty());
  CHECK(Reading(text, {}, 1, {.nodes = 2}).error ==
        "in.yaml:3: Node n: the input is over the limit of 2 nodes");
  CHECK(Reading(text, {}, 1, {.pods = 1}).error ==
        "in.yaml:4: Pod default/b: the input is over the limit of 1 pods");
  CHECK(Reading(text, {}, 1, {.bytes = text.size() - 1}).error.find("GiB after decompression") !=
        std::string::npos);
}

TEST_CASE("the limit on nesting holds on both sides") {
  const auto nested = [](int depth) { return repeated("[", depth - 1) + "1" + repeated("]", depth - 1); };
  const auto forms = [&](int depth) {
    const std::string json = R"({"kind": "Other", "a": )" + nested(depth) + "}";
    return std::vector<std::string>{json, "{\"items\": [" + json + "]}", "kind: Other\na: " + nested(depth),
                                    "kind: Other\na: &a " + nested(depth - 1) + "\nb: [*a]"};
  };
  for (const std::string& text : forms(kMaxNesting)) CHECK(Reading(text).error.empty());
  for (const int depth : {kMaxNesting + 1, 50'000}) {
    for (const std::string& text : forms(depth)) CHECK(Reading(text).error.ends_with(cause::kTooDeep));
  }
}

TEST_CASE("the limit on one object holds, with aliases expanded") {
  const auto of_size = [](std::size_t size) {
    const std::string head = R"({"kind": "Other", "a": ")";
    return "{\"items\": [" + head + std::string(size - head.size() - 2, 'x') + "\"}]}";
  };
  CHECK(Reading(of_size(kMaxObjectBytes)).error.empty());
  CHECK(Reading(of_size(kMaxObjectBytes + 1)).error.ends_with(cause::kTooLarge));

  const auto laughs = [](int levels) {
    std::string text = "a0: &a0 " + std::string(1000, 'x') + "\n";
    for (int i = 1; i <= levels; ++i) {
      const std::string name = "a" + std::to_string(i);
      text.append(name).append(": &").append(name).append(" [");
      text.append(repeated("*a" + std::to_string(i - 1) + ",", 10)).append("]\n");
    }
    return text;
  };
  check_errors(
      {{laughs(30), "YAML aliases expand too far: this object is over the limit of 16 MiB"},
       {laughs(3) + "items:\n" + repeated("- {kind: Other, a: *a3}\n", 100), "YAML aliases expand too far"}});
}

}  // namespace
}  // namespace stowage::kube
