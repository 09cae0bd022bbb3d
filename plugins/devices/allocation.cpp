// From a search's choices to the allocation that a claim stores.
#include <algorithm>

#include "parallel/prefetch.h"
#include "plugins/devices/allocator.h"
#include "plugins/devices/consumable_capacity.h"

namespace stowage::plugins::devices {
namespace {

void add_new_requirements(const std::vector<model::Requirement>& from, std::vector<model::Requirement>& to) {
  for (const model::Requirement& added : from) {
    const auto is_same = [&](const model::Requirement& it) {
      return it.key == added.key && it.op == added.op &&
             std::is_permutation(it.values.begin(), it.values.end(), added.values.begin(),
                                 added.values.end());
    };
    if (std::none_of(to.begin(), to.end(), is_same)) to.push_back(added);
  }
}

}  // namespace

model::Allocation make_allocation(std::size_t claim, const Choices& choices, const Site& site) {
  for (const Choice& choice : choices) {
    parallel::prefetch(*site.at(choice.position).device);
    parallel::prefetch(*site.at(choice.position).slice);
  }
  model::Allocation allocation;
  allocation.devices.reserve(std::count_if(choices.begin(), choices.end(),
                                           [&](const Choice& it) { return it.alternative->claim == claim; }));
  model::NodeSelectorTerm term;
  for (const Choice& choice : choices) {
    if (choice.alternative->claim != claim) continue;
    const model::DeviceSubRequest& request = *choice.alternative->spec;
    const ListedDevice& listed = site.at(choice.position);
    model::AllocatedDevice& result = allocation.devices.emplace_back(
        model::AllocatedDevice{request.result_name, listed.slice->driver, listed.slice->pool,
                               listed.device->name, request.admin_access, listed.is_shareable()});
    result.hint = listed.identity;
    if (result.is_share) result.consumed_capacity = *capacity_consumed_by(request, *listed.device);

    const model::NodeSelection& nodes = listed.slice->nodes_of(*listed.device);
    if (!nodes.node_name.empty() || listed.device->binds_to_node) {
      allocation.nodes.node_name = site.node.name;
    } else if (nodes.selector) {  // It reaches this node, so it has its one term.
      add_new_requirements(nodes.selector->terms[0].match_fields, term.match_fields);
      add_new_requirements(nodes.selector->terms[0].match_expressions, term.match_expressions);
    }
  }
  if (allocation.nodes.node_name.empty() && term != model::NodeSelectorTerm{})
    allocation.nodes.selector =
        std::make_shared<const model::NodeSelector>(model::NodeSelector{{std::move(term)}});
  return allocation;
}

}  // namespace stowage::plugins::devices
