#include "questions/node_selection.h"

#include <algorithm>

#include "kube/input/error.h"
#include "kube/input/selector.h"

namespace stowage::questions {
namespace {

model::LabelSelector node_selector_from(const std::string& text) {
  if (text.empty()) throw Error(Error::Code::invalid_input, "a node selector is empty");
  try {
    return kube::parse_selector(text);
  } catch (const kube::InputError& error) {
    throw Error(Error::Code::invalid_input, error.what());
  }
}

}  // namespace

std::vector<const engine::NodeRecord*> live_nodes(engine::Cluster& cluster) {
  cluster.renumber();
  std::vector<const engine::NodeRecord*> nodes;
  std::ranges::copy_if(cluster.nodes(), std::back_inserter(nodes), &engine::NodeRecord::live);
  return nodes;
}

std::vector<model::Symbol> select_nodes(engine::Cluster& cluster, const WhatIfQuestion::Nodes& nodes) {
  std::vector<model::Symbol> names;
  for (const std::string& name : nodes.names) {
    if (cluster.find_node(names.emplace_back(name)) == nullptr) {
      throw Error(Error::Code::not_found, "the cluster has no node " + kube::quote(name));
    }
  }
  for (const std::string& text : nodes.selectors) {
    const model::LabelSelector selector = node_selector_from(text);
    const std::size_t before = names.size();
    for (const engine::NodeRecord* node : live_nodes(cluster)) {
      if (selector.matches(node->node->labels)) names.push_back(node->name);
    }
    if (names.size() == before) throw Error(Error::Code::not_found, "no node matches " + kube::quote(text));
  }
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

}  // namespace stowage::questions
