#include "tests/support/builders.h"

#include <stdexcept>
#include <string>

namespace stowage::testing {

using model::Operator;

model::Quantity quantity(std::string_view text) {
  if (const auto amount = model::Quantity::parse(text)) return *amount;
  throw std::invalid_argument(std::string(text) + " is not a quantity");
}

model::ResourceList resources(Amounts amounts) {
  model::ResourceList list;
  for (const auto& [name, amount] : amounts) model::entry(list, name) = quantity(amount);
  return list;
}

Requirement in(Symbol key, std::vector<Symbol> values) {
  return {std::move(key), Operator::In, std::move(values)};
}
Requirement not_in(Symbol key, std::vector<Symbol> values) {
  return {std::move(key), Operator::NotIn, std::move(values)};
}
Requirement exists(Symbol key) { return {std::move(key), Operator::Exists}; }
Requirement does_not_exist(Symbol key) { return {std::move(key), Operator::DoesNotExist}; }
Requirement greater_than(Symbol key, Symbol bound) {
  return {std::move(key), Operator::Gt, {std::move(bound)}};
}
Requirement less_than(Symbol key, Symbol bound) { return {std::move(key), Operator::Lt, {std::move(bound)}}; }

LabelSelector selector(Symbol key, Symbol value) { return {{in(std::move(key), {std::move(value)})}}; }
LabelSelector selector_of(std::vector<Requirement> requirements) { return {std::move(requirements)}; }
model::NodeSelectorTerm node_term(std::vector<Requirement> expressions) {
  return {std::move(expressions), {}};
}
model::NodeSelectorTerm node_named(Symbol name) { return {{}, {in("metadata.name", {std::move(name)})}}; }

TestTerm::TestTerm(Symbol topology_key, std::optional<LabelSelector> pods)
    : term{.label_selector = std::move(pods), .topology_key = std::move(topology_key)} {}

TestTerm& TestTerm::namespaces(std::vector<Symbol> names) {
  term.namespaces = std::move(names);
  return *this;
}

TestTerm& TestTerm::namespace_selector(LabelSelector namespaces) {
  term.namespace_selector = std::move(namespaces);
  return *this;
}

TestSpread::TestSpread(Symbol topology_key, std::optional<LabelSelector> pods)
    : constraint{.topology_key = std::move(topology_key), .label_selector = std::move(pods)} {}

TestSpread& TestSpread::max_skew(std::int32_t skew) {
  constraint.max_skew = skew;
  return *this;
}

TestSpread& TestSpread::min_domains(std::int32_t domains) {
  constraint.min_domains = domains;
  return *this;
}

TestSpread& TestSpread::schedule_anyway() {
  constraint.do_not_schedule = false;
  return *this;
}

TestSpread& TestSpread::ignore_node_affinity() {
  constraint.honor_node_affinity = false;
  return *this;
}

TestSpread& TestSpread::honor_node_taints() {
  constraint.honor_node_taints = true;
  return *this;
}

TestSpread& TestSpread::match_label_keys(std::vector<Symbol> keys) {
  constraint.match_label_keys = std::move(keys);
  return *this;
}

TestNode::TestNode(std::string_view name) {
  node.name = Symbol(name);
  label(kHostKey, node.name).cpu("4").memory("16Gi").pods("110");
}

TestNode& TestNode::allocatable(const Symbol& resource, std::string_view amount) {
  model::entry(node.allocatable, resource) = quantity(amount);
  return *this;
}

TestNode& TestNode::label(const Symbol& key, Symbol value) {
  model::set(node.labels, key, std::move(value));
  return *this;
}

TestNode& TestNode::without_label(const Symbol& key) {
  std::erase_if(node.labels, [&](const model::Label& label) { return label.key == key; });
  return *this;
}

TestNode& TestNode::taint(Symbol key, Symbol value, TaintEffect effect) {
  node.taints.push_back({std::move(key), std::move(value), effect});
  return *this;
}

TestNode& TestNode::unschedulable() {
  node.unschedulable = true;
  return *this;
}

TestNode& TestNode::image(Symbol name, std::int64_t size_bytes) {
  node.images.push_back({std::move(name), size_bytes});
  return *this;
}

TestPod::TestPod(std::string_view name) {
  pod.name = Symbol(name);
  ns("default").scheduler("default-scheduler").container({});
}

TestPod& TestPod::name(std::string_view text) {
  pod.name = Symbol(text);
  return *this;
}

TestPod& TestPod::ns(Symbol name) {
  pod.ns = std::move(name);
  return *this;
}

TestPod& TestPod::uid(Symbol text) {
  pod.uid = std::move(text);
  return *this;
}

TestPod& TestPod::label(const Symbol& key, Symbol value) {
  model::set(pod.labels, key, std::move(value));
  return *this;
}

TestPod& TestPod::annotation(const Symbol& key, Symbol value) {
  model::set(pod.annotations, key, std::move(value));
  return *this;
}

TestPod& TestPod::owner(model::Kind kind, Symbol name) {
  const model::KindInfo& info = model::info(kind);
  pod.controller = std::make_shared<const model::OwnerReference>(
      model::OwnerReference{Symbol(info.api_version), Symbol(info.name), std::move(name)});
  return *this;
}

TestPod& TestPod::created(model::Time time) {
  pod.created = time;
  return *this;
}

TestPod& TestPod::terminating() {
  pod.terminating = true;
  return *this;
}

TestPod& TestPod::request(const Symbol& resource, std::string_view amount) {
  model::entry(spec().containers.back().resources.requests, resource) = quantity(amount);
  return *this;
}

TestPod& TestPod::image(Symbol name) {
  spec().containers.back().image = std::move(name);
  return *this;
}

TestPod& TestPod::host_port(std::int32_t port, model::Protocol protocol, Symbol ip) {
  spec().containers.back().ports.push_back({port, port, protocol, std::move(ip)});
  return *this;
}

TestPod& TestPod::container(Amounts requests) {
  const Symbol name("main-" + std::to_string(spec().containers.size()));
  spec().containers.push_back({name, "pause", {resources(requests)}});
  return *this;
}

TestPod& TestPod::init_container(Amounts requests) {
  const Symbol name("init-" + std::to_string(spec().init_containers.size()));
  spec().init_containers.push_back({name, "pause", {resources(requests)}});
  return *this;
}

TestPod& TestPod::sidecar(Amounts requests) {
  init_container(requests).spec().init_containers.back().restart_always = true;
  return *this;
}

TestPod& TestPod::pod_level(Amounts requests) {
  spec().resources.requests = resources(requests);
  return *this;
}

TestPod& TestPod::overhead(Amounts amounts) {
  spec().overhead = resources(amounts);
  return *this;
}

TestPod& TestPod::tolerate(Symbol key, std::optional<Symbol> value, TaintEffect effect) {
  const bool any_value = !value;
  spec().tolerations.push_back({std::move(key), std::move(value).value_or(Symbol()), any_value, effect});
  return *this;
}

TestPod& TestPod::node_selector(const Symbol& key, Symbol value) {
  model::set(spec().node_selector, key, std::move(value));
  return *this;
}

TestPod& TestPod::require_node(model::NodeSelectorTerm term) {
  std::optional<model::NodeSelector>& required = affinities().node.required;
  if (!required) required.emplace();
  required->terms.push_back(std::move(term));
  return *this;
}

TestPod& TestPod::prefer_node(std::int32_t weight, model::NodeSelectorTerm term) {
  affinities().node.preferred.push_back({weight, std::move(term)});
  return *this;
}

TestPod& TestPod::affinity(const TestTerm& term) {
  affinities().pod.required.push_back(term.term);
  return *this;
}

TestPod& TestPod::anti_affinity(const TestTerm& term) {
  affinities().pod_anti.required.push_back(term.term);
  return *this;
}

TestPod& TestPod::prefer_affinity(std::int32_t weight, const TestTerm& term) {
  affinities().pod.preferred.emplace_back(term.term).weight = weight;
  return *this;
}

TestPod& TestPod::prefer_anti_affinity(std::int32_t weight, const TestTerm& term) {
  affinities().pod_anti.preferred.emplace_back(term.term).weight = weight;
  return *this;
}

TestPod& TestPod::spread(const TestSpread& constraint) {
  spec().topology_spread_constraints.push_back(constraint.constraint);
  return *this;
}

TestPod& TestPod::volume(model::VolumeSource source) {
  const Symbol name("volume-" + std::to_string(spec().volumes.size()));
  spec().volumes.push_back({name, std::move(source)});
  return *this;
}

TestPod& TestPod::claim(Symbol name) {
  volume({.type = model::VolumeSource::Type::PersistentVolumeClaim, .id = std::move(name)});
  return *this;
}

TestPod& TestPod::gate(Symbol name) {
  spec().scheduling_gates.push_back(std::move(name));
  return *this;
}

TestPod& TestPod::scheduler(Symbol name) {
  spec().scheduler_name = std::move(name);
  return *this;
}

TestPod& TestPod::priority(std::int32_t value) {
  spec().priority = value;
  return *this;
}

TestPod& TestPod::never_preempts() {
  spec().preemption_policy = model::PreemptionPolicy::Never;
  return *this;
}

TestPod& TestPod::on(Symbol node) {
  pod.node_name = std::move(node);
  return *this;
}

TestPod& TestPod::started(model::Time time) {
  pod.status.start_time = time;
  return *this;
}

TestPod& TestPod::nominated(Symbol node) {
  pod.status.nominated_node_name = std::move(node);
  return *this;
}

TestPod& TestPod::phase(model::PodPhase value) {
  pod.status.phase = value;
  return *this;
}

model::Affinity& TestPod::affinities() {
  // Always a copy, since pods built earlier share the old one.
  auto own = std::make_shared<model::Affinity>(spec().affinity ? *spec().affinity : model::Affinity{});
  spec().affinity = own;
  return *own;
}

model::ObjectRef namespace_with(const Symbol& name, Labels labels) {
  auto object = std::make_shared<model::Namespace>();
  object->name = name;
  object->labels = std::move(labels);
  model::set(object->labels, "kubernetes.io/metadata.name", name);
  return object;
}

model::ObjectRef service(Symbol name, Labels pods, Symbol ns) {
  auto object = std::make_shared<model::Service>();
  object->name = std::move(name);
  object->ns = std::move(ns);
  object->selector = std::move(pods);
  return object;
}

model::ObjectRef controller(model::Kind kind, Symbol name, LabelSelector pods, Symbol ns) {
  auto object = std::make_shared<model::Workload>(kind);
  object->name = std::move(name);
  object->ns = std::move(ns);
  object->selector = std::move(pods);
  return object;
}

model::ObjectRef budget(Symbol name, std::optional<LabelSelector> pods, std::int32_t disruptions_allowed,
                        Symbol ns) {
  auto object = std::make_shared<model::PodDisruptionBudget>();
  object->name = std::move(name);
  object->ns = std::move(ns);
  object->selector = std::move(pods);
  object->disruptions_allowed = disruptions_allowed;
  return object;
}

}  // namespace stowage::testing
