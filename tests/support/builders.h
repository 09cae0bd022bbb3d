#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "model/node.h"
#include "model/pod.h"
#include "model/policy.h"
#include "model/workload.h"

// Chained builders for model objects, as they stand after defaulting and admission.
namespace stowage::testing {

using model::Labels;
using model::LabelSelector;
using model::Requirement;
using model::Symbol;
using model::TaintEffect;

inline constexpr const char* kHostKey = "kubernetes.io/hostname";
inline constexpr const char* kZoneKey = "topology.kubernetes.io/zone";

// Throws std::invalid_argument unless `text` is in Kubernetes' notation.
model::Quantity quantity(std::string_view text);
// As in {{"cpu", "500m"}, {"memory", "1Gi"}}.
using Amounts = std::initializer_list<std::pair<Symbol, std::string_view>>;
model::ResourceList resources(Amounts amounts);

Requirement in(Symbol key, std::vector<Symbol> values);
Requirement not_in(Symbol key, std::vector<Symbol> values);
Requirement exists(Symbol key);
Requirement does_not_exist(Symbol key);
Requirement greater_than(Symbol key, Symbol bound);
Requirement less_than(Symbol key, Symbol bound);

LabelSelector selector(Symbol key, Symbol value);
LabelSelector selector_of(std::vector<Requirement> requirements);
model::NodeSelectorTerm node_term(std::vector<Requirement> expressions);
model::NodeSelectorTerm node_named(Symbol name);

// A pod affinity or anti-affinity term.
struct TestTerm {
  TestTerm(Symbol topology_key, std::optional<LabelSelector> pods);
  TestTerm& namespaces(std::vector<Symbol> names);
  TestTerm& namespace_selector(LabelSelector namespaces);

  model::PodAffinityTerm term;
};

// A spread constraint: DoNotSchedule with maxSkew 1, unless told otherwise.
struct TestSpread {
  TestSpread(Symbol topology_key, std::optional<LabelSelector> pods);
  TestSpread& max_skew(std::int32_t skew);
  TestSpread& min_domains(std::int32_t domains);
  TestSpread& schedule_anyway();
  TestSpread& ignore_node_affinity();
  TestSpread& honor_node_taints();
  TestSpread& match_label_keys(std::vector<Symbol> keys);

  model::TopologySpreadConstraint constraint;
};

// Starts with 4 cpus, 16Gi, 110 pods and its name as host label.
struct TestNode {
  explicit TestNode(std::string_view name);
  TestNode& allocatable(const Symbol& resource, std::string_view amount);
  TestNode& cpu(std::string_view amount) { return allocatable("cpu", amount); }
  TestNode& memory(std::string_view amount) { return allocatable("memory", amount); }
  TestNode& pods(std::string_view amount) { return allocatable("pods", amount); }
  TestNode& label(const Symbol& key, Symbol value);
  TestNode& without_label(const Symbol& key);
  TestNode& zone(Symbol value) { return label(kZoneKey, std::move(value)); }
  TestNode& taint(Symbol key, Symbol value = {}, TaintEffect effect = TaintEffect::NoSchedule);
  TestNode& unschedulable();
  TestNode& image(Symbol name, std::int64_t size_bytes);

  model::NodeRef build() const { return std::make_shared<const model::Node>(node); }

  model::Node node;
};

// Starts in the namespace `default`, for the default scheduler, with one container that asks for nothing.
struct TestPod {
  explicit TestPod(std::string_view name);
  TestPod& name(std::string_view text);
  TestPod& ns(Symbol name);
  TestPod& uid(Symbol text);
  TestPod& label(const Symbol& key, Symbol value);
  TestPod& annotation(const Symbol& key, Symbol value);
  TestPod& owner(model::Kind kind, Symbol name);
  TestPod& created(model::Time time);
  TestPod& terminating();

  // These five change the last container.
  TestPod& request(const Symbol& resource, std::string_view amount);
  TestPod& cpu(std::string_view amount) { return request("cpu", amount); }
  TestPod& memory(std::string_view amount) { return request("memory", amount); }
  TestPod& image(Symbol name);
  TestPod& host_port(std::int32_t port, model::Protocol protocol = model::Protocol::TCP, Symbol ip = {});

  TestPod& container(Amounts requests);
  TestPod& init_container(Amounts requests);
  TestPod& sidecar(Amounts requests);
  TestPod& pod_level(Amounts requests);
  TestPod& overhead(Amounts amounts);

  // Without a value the operator is Exists.
  TestPod& tolerate(Symbol key, std::optional<Symbol> value = {}, TaintEffect effect = TaintEffect::Any);
  TestPod& node_selector(const Symbol& key, Symbol value);
  TestPod& require_node(model::NodeSelectorTerm term);  // Each call adds an alternative.
  TestPod& prefer_node(std::int32_t weight, model::NodeSelectorTerm term);
  TestPod& affinity(const TestTerm& term);
  TestPod& anti_affinity(const TestTerm& term);
  TestPod& prefer_affinity(std::int32_t weight, const TestTerm& term);
  TestPod& prefer_anti_affinity(std::int32_t weight, const TestTerm& term);
  TestPod& spread(const TestSpread& constraint);

  TestPod& volume(model::VolumeSource source);
  TestPod& claim(Symbol name);
  TestPod& gate(Symbol name);
  TestPod& scheduler(Symbol name);
  TestPod& priority(std::int32_t value);
  TestPod& never_preempts();

  TestPod& on(Symbol node);
  TestPod& started(model::Time time);
  TestPod& nominated(Symbol node);
  TestPod& phase(model::PodPhase value);

  model::PodSpec& spec() { return pod.spec.edit(); }
  model::Affinity& affinities();
  model::PodRef build() const { return std::make_shared<const model::Pod>(pod); }

  model::Pod pod;
};

model::ObjectRef namespace_with(const Symbol& name, Labels labels = {});
model::ObjectRef service(Symbol name, Labels pods, Symbol ns = "default");
// A ReplicationController, ReplicaSet or StatefulSet, as far as default spreading reads it.
model::ObjectRef controller(model::Kind kind, Symbol name, LabelSelector pods, Symbol ns = "default");
model::ObjectRef budget(Symbol name, std::optional<LabelSelector> pods, std::int32_t disruptions_allowed,
                        Symbol ns = "default");

}  // namespace stowage::testing
