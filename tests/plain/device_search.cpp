#include <algorithm>
#include <map>

#include "cel/selector.h"
#include "tests/plain/devices.h"

namespace stowage::plain {
namespace {

using model::Device;
using model::DeviceSubRequest;
using model::ResourceSlice;

struct Offer {
  std::string name() const {
    return slice->driver.str() + "/" + slice->pool.str() + "/" + device->name.str();
  }

  const ResourceSlice* slice;
  const Device* device;
};

struct DevicePool {
  std::string name;  // With its driver.
  std::vector<Offer> offers;
  bool is_incomplete = false;
  std::string fault;
};

std::vector<DevicePool> pools_on(const Node& node, const model::ObjectStore& objects) {
  std::map<std::pair<Symbol, Symbol>, std::vector<const ResourceSlice*>> groups;
  objects.for_each<ResourceSlice>([&](const ResourceSlice& slice) {
    if (slice.nodes.matches(node)) groups[{slice.driver, slice.pool}].push_back(&slice);
  });
  std::vector<DevicePool> pools;
  for (auto& [id, slices] : groups) {
    std::int64_t newest = 0;
    for (const ResourceSlice* slice : slices) newest = std::max(newest, slice->generation);
    std::erase_if(slices, [&](const ResourceSlice* slice) { return slice->generation < newest; });
    DevicePool pool{
        id.first.str() + "/" + id.second.str(), {}, std::ssize(slices) != slices[0]->slices_in_pool};
    std::set<Symbol> names;
    for (const ResourceSlice* slice : slices) {
      for (const Device& device : slice->devices) {
        pool.offers.push_back({slice, &device});
        if (!names.insert(device.name).second && pool.fault.empty())
          pool.fault = "pool " + id.second.str() + " is invalid: duplicate device name " + device.name.str();
      }
    }
    pools.push_back(pool);
  }
  return pools;
}

cel::Verdict run_selector(const Symbol& expression, const Offer& offer) {
  static std::map<Symbol, cel::Selector> compiled;
  cel::Device device{offer.slice->driver.view()};
  for (const model::DeviceAttribute& it : offer.device->attributes)
    device.entries.push_back(
        {it.domain.view(), it.id.view(), static_cast<cel::Device::Type>(it.type), it.value.view()});
  return compiled.try_emplace(expression, expression.view()).first->second.evaluate(device);
}

class DeviceSearch {
 public:
  DeviceSearch(const std::vector<ResourceClaim>& claims, const Node& node, const model::ObjectStore& objects)
      : claims_(claims), node_(node), objects_(objects), pools_(pools_on(node, objects)) {
    objects.for_each<ResourceClaim>([&](const ResourceClaim& claim) {
      for (const model::AllocatedDevice& it : claim.allocation.value_or(model::Allocation()).devices) {
        if (!it.admin_access) taken_.insert(it.driver.str() + "/" + it.pool.str() + "/" + it.device.str());
      }
    });
  }

  std::optional<std::vector<model::Allocation>> run() {
    for (std::size_t claim = 0; claim < claims_.size(); ++claim) list_all_devices(claim);
    if (!next_request(0, 0)) return std::nullopt;
    std::vector<model::Allocation> allocations(claims_.size());
    for (const Pick& pick : picks_) add_result(pick, allocations[pick.claim]);
    return allocations;
  }

 private:
  struct Pick {
    std::size_t claim;
    const model::DeviceRequest* request;
    const DeviceSubRequest* alternative;
    Offer offer;
  };

  [[noreturn]] void fail(std::size_t claim, const std::string& text) const {
    throw FilterError{"claim " + claims_[claim].full_name() + text};
  }

  bool selects(std::size_t claim, const DeviceSubRequest& request, const Offer& offer) {
    const auto [known, is_new] = selected_.try_emplace({&request, offer.device}, false);
    if (!is_new) return known->second;
    const auto all_pass = [&](const std::vector<Symbol>& selectors, const std::string& owner) {
      for (std::size_t i = 0; i < selectors.size(); ++i) {
        const cel::Verdict verdict = run_selector(selectors[i], offer);
        if (verdict.answer == cel::Verdict::Answer::no) return false;
        if (verdict.answer != cel::Verdict::Answer::yes)
          throw FilterError{owner + ": selector #" + std::to_string(i) +
                            ": CEL runtime error: " + verdict.text};
      }
      return true;
    };
    return known->second = all_pass(objects_.find<model::DeviceClass>(request.class_name)->selectors,
                                    "class " + request.class_name.str()) &&
                           all_pass(request.selectors, "claim " + claims_[claim].full_name());
  }

  void list_all_devices(std::size_t claim) {
    for (const model::DeviceRequest& request : claims_[claim].spec->requests) {
      for (const DeviceSubRequest& it : request.alternatives) {
        if (!it.wants_all) continue;
        const bool borrows = &it == request.alternatives.data() + 1 && request.alternatives[0].wants_all;
        std::vector<Offer>& list = lists_[&it] = {};
        for (const DevicePool& pool : pools_) {
          if (pool.is_incomplete || !pool.fault.empty()) {
            fail(claim, ", request " + it.name.str() + ": asks for all devices, but resource pool " +
                            pool.name + " is currently " +
                            (pool.is_incomplete ? "being updated" : "invalid"));
          }
          for (const Offer& offer : pool.offers) {
            if (selects(claim, borrows ? request.alternatives[0] : it, offer)) list.push_back(offer);
          }
        }
      }
    }
  }

  bool is_busy(const Pick& wanted) const {
    const bool is_admin = wanted.alternative->admin_access;
    return (!is_admin && taken_.contains(wanted.offer.name())) ||
           std::ranges::any_of(picks_, [&](const Pick& pick) {
             return pick.offer.device == wanted.offer.device && (!is_admin || pick.claim == wanted.claim);
           });
  }

  bool meets_constraints(const Pick& wanted) const {
    for (const model::DeviceConstraint& constraint : claims_[wanted.claim].spec->constraints) {
      if (!constraint.covers(*wanted.request, *wanted.alternative)) continue;
      const model::DeviceAttribute* own =
          wanted.offer.device->find_attribute(constraint.domain, constraint.id);
      if (own == nullptr) return false;
      for (const Pick& pick : picks_) {
        if (pick.claim == wanted.claim && constraint.covers(*pick.request, *pick.alternative) &&
            !own->has_value_of(*pick.offer.device->find_attribute(constraint.domain, constraint.id))) {
          return false;
        }
      }
    }
    return true;
  }

  bool next_request(std::size_t claim, std::size_t request) {
    if (claim == claims_.size()) return true;
    if (request == claims_[claim].spec->requests.size()) return next_request(claim + 1, 0);
    return std::ranges::any_of(
        claims_[claim].spec->requests[request].alternatives,
        [&](const DeviceSubRequest& it) { return next_device(claim, request, it, 0); });
  }

  bool next_device(std::size_t claim, std::size_t index, const DeviceSubRequest& it, std::int64_t place) {
    const model::DeviceRequest& request = claims_[claim].spec->requests[index];
    const std::int64_t count = it.wants_all ? std::ssize(lists_.at(&it)) : it.count;
    if (count == 0) return false;
    if (place >= count) return next_request(claim, index + 1);
    const auto succeeds_with = [&](const Pick& pick) {
      picks_.push_back(pick);
      if (next_device(claim, index, it.wants_all ? request.alternatives[0] : it, place + 1)) return true;
      picks_.pop_back();
      return false;
    };
    if (it.wants_all) {
      const Pick pick{claim, &request, &it, lists_.at(&it)[place]};
      if (is_busy(pick)) return false;
      if (meets_constraints(pick)) return succeeds_with(pick);
      fail(claim, ", request " + it.name.str() + ": cannot add device " + pick.offer.name() +
                      " because a claim constraint would not be satisfied");
    }
    for (const DevicePool& pool : pools_) {
      if (!pool.fault.empty()) throw FilterError{pool.fault};
      for (const Offer& offer : pool.offers) {
        const Pick pick{claim, &request, &it, offer};
        if (!is_busy(pick) && selects(claim, it, offer) && meets_constraints(pick) && succeeds_with(pick))
          return true;
      }
    }
    return false;
  }

  void add_result(const Pick& pick, model::Allocation& allocation) const {
    const ResourceSlice& slice = *pick.offer.slice;
    allocation.devices.push_back({pick.alternative->result_name, slice.driver, slice.pool,
                                  pick.offer.device->name, pick.alternative->admin_access});
    if (!slice.nodes.node_name.empty()) allocation.nodes.node_name = node_.name;
    if (!slice.nodes.selector) return;
    model::NodeSelectorTerm term =
        allocation.nodes.selector ? allocation.nodes.selector->terms[0] : model::NodeSelectorTerm();
    for (const model::Requirement& it : slice.nodes.selector->terms[0].match_expressions)
      term.match_expressions.push_back(it);
    allocation.nodes.selector = std::make_shared<const model::NodeSelector>(model::NodeSelector{{term}});
  }

  const std::vector<ResourceClaim>& claims_;
  const Node& node_;
  const model::ObjectStore& objects_;
  const std::vector<DevicePool> pools_;
  std::set<std::string> taken_;
  std::map<std::pair<const DeviceSubRequest*, const Device*>, bool> selected_;
  std::map<const DeviceSubRequest*, std::vector<Offer>> lists_;
  std::vector<Pick> picks_;
};

}  // namespace

std::optional<std::vector<model::Allocation>> search_devices(const std::vector<ResourceClaim>& claims,
                                                             const Node& node,
                                                             const model::ObjectStore& objects) {
  try {
    return DeviceSearch(claims, node, objects).run();
  } catch (const FilterError& error) {
    throw FilterError{"running \"DynamicResources\" filter plugin: " + error.message};
  }
}

}  // namespace stowage::plain
