#include "plugins/devices/miss_explainer.h"

#include <fmt/core.h>

#include <algorithm>

#include "plugins/devices/chosen_devices.h"

namespace stowage::plugins::devices {
namespace {

using engine::Lack;
using ClaimsByDevice = absl::flat_hash_map<DeviceId, std::vector<const model::ResourceClaim*>>;

ClaimsByDevice index_holders(const Inventory& inventory, const model::ObjectStore& objects) {
  ClaimsByDevice holders;
  objects.for_each<model::ResourceClaim>([&](const model::ResourceClaim& claim) {
    if (!claim.allocation) return;
    for (const model::AllocatedDevice& allocated : claim.allocation->devices) {
      const std::optional<DeviceId> device = inventory.find(allocated);
      if (device && !allocated.admin_access) holders[*device].push_back(&claim);
    }
  });
  return holders;
}

// A claim is named by the pod that uses it. One that has no user, or several, goes by its own name.
void add_holder(const model::ResourceClaim& claim, std::string_view device,
                std::vector<Lack::Holder>& holders) {
  const std::string name = claim.reserved_for.size() == 1
                               ? claim.ns.str() + '/' + claim.reserved_for[0].name.str()
                               : "claim " + claim.full_name();
  const auto known =
      std::find_if(holders.begin(), holders.end(), [&](const Lack::Holder& it) { return it.pod == name; });
  if (known == holders.end()) {
    holders.push_back({name, std::string(device)});
  } else if (!device.empty()) {
    known->amount.append(", ").append(device);
  }
}

// How the devices that one alternative selects on a node are shared out.
struct Supply {
  std::int64_t matching = 0;
  std::int64_t free = 0;
  std::int64_t taken = 0;
  std::int64_t tainted = 0;
  std::int64_t without_room = 0;  // Too little of their capacity or of their counters is left.
  bool has_shareable = false;
  std::vector<Lack::Holder> holders;
};

class NodeExplainer {
 public:
  NodeExplainer(const PodClaims& claims, const Site& site, const ClaimsByDevice& holders)
      : claims_(claims), site_(site), holders_(holders) {}

  std::vector<Lack> lacks() const {
    std::vector<Lack> found;
    if (search(claims_.requests, site_).outcome == SearchResult::Outcome::no_solution) {
      for (const Request& request : claims_.requests.all()) add_short_request(request, found);
      if (found.empty()) found.push_back({explain_conflict()});
    }
    for (const PodClaim& claim : claims_.claims) {
      if (claim.is_unavailable_on(site_.node)) found.push_back(explain_unavailable(claim));
    }
    return found;
  }

 private:
  Supply count_supply(const Alternative& alternative) const {
    Supply supply;
    ChosenDevices none(site_);
    for (std::size_t position = 0; position < site_.size(); ++position) {
      if (site_.is_elsewhere(position) ||
          alternative.select(site_.seen.devices[position]).answer != Answer::yes)
        continue;
      const ListedDevice& listed = site_.at(position);
      ++supply.matching;
      if (none.is_busy(alternative, position)) {
        ++supply.taken;
      } else if (!ChosenDevices::tolerates(alternative, listed)) {
        ++supply.tainted;
      } else if (!none.has_capacity(alternative, listed) || !none.draw_counters(position)) {
        ++supply.without_room;
      } else {
        none.return_counters(position);
        ++supply.free;
        supply.has_shareable |= listed.is_shareable();
        continue;
      }
      if (const auto at = holders_.find(listed.identity); at != holders_.end()) {
        for (const model::ResourceClaim* claim : at->second)
          add_holder(*claim, listed.device->name.view(), supply.holders);
      }
    }
    return supply;
  }

  // Nothing if the node has enough for the alternative alone.
  std::optional<Lack> explain_alternative(const Alternative& alternative) const {
    const model::DeviceSubRequest& spec = *alternative.spec;
    const std::string subject = fmt::format(
        "claim {}, request {}", claims_.unallocated(alternative.claim).entry.view(), spec.result_name.view());
    Supply supply = count_supply(alternative);
    if (supply.matching == 0) {
      return Lack{fmt::format("{}: no device matches the class {}{}", subject, spec.class_name.view(),
                              spec.selectors.empty() ? "" : " and the request's selectors")};
    }
    if (supply.free >= (spec.wants_all ? supply.matching : spec.count) || supply.has_shareable)
      return std::nullopt;
    std::string text = fmt::format("{}: asks for {}; {} match{}", subject,
                                   spec.wants_all ? "all" : std::to_string(spec.count), supply.matching,
                                   supply.matching == 1 ? "es" : "");
    for (const auto& [count, state] : {std::pair(supply.taken, "taken"),
                                       {supply.tainted, "tainted"},
                                       {supply.without_room, "short of capacity"}}) {
      if (count > 0) text += fmt::format(", {} {}", count, state);
    }
    return Lack{.what = std::move(text), .holders = std::move(supply.holders)};
  }

  void add_short_request(const Request& request, std::vector<Lack>& found) const {
    if (site_.leaves_out(request)) return;
    std::vector<Lack> all;
    for (const Alternative& alternative : request.alternatives) {
      std::optional<Lack> lack = explain_alternative(alternative);
      if (!lack) return;
      all.push_back(std::move(*lack));
    }
    found.insert(found.end(), all.begin(), all.end());
  }

  // Each request could be met alone. If all could be without the constraints, those are to blame.
  std::string explain_conflict() const {
    std::string constraints;
    for (std::size_t claim = 0; claim < claims_.requests.claims().size(); ++claim) {
      for (const model::DeviceConstraint& it : claims_.requests.claims()[claim]->constraints) {
        constraints +=
            fmt::format("{}claim {}: no free devices have {} {}/{}", constraints.empty() ? "" : ", or ",
                        claims_.unallocated(claim).entry.view(),
                        it.rule == model::DeviceConstraint::Rule::MatchAttribute ? "the same" : "distinct",
                        it.domain.view(), it.id.view());
      }
    }
    if (!constraints.empty() &&
        search(claims_.requests.without_constraints(), site_).outcome == SearchResult::Outcome::allocated)
      return constraints;
    return "there are free devices for each request, but not for all of them together";
  }

  static Lack explain_unavailable(const PodClaim& claim) {
    const model::Symbol& node = claim.stored->allocation->nodes.node_name;
    Lack lack{fmt::format("claim {}: {} is allocated {}", claim.entry.view(), claim.stored->full_name(),
                          node.empty() ? "for other nodes" : "on " + node.str())};
    for (const model::ClaimUser& user : claim.stored->reserved_for)
      lack.holders.push_back({claim.stored->ns.str() + '/' + user.name.str()});
    return lack;
  }

  const PodClaims& claims_;
  const Site& site_;
  const ClaimsByDevice& holders_;
};

// It is asked after the cluster has moved on, so every node's answer is worked out at once.
class ClaimsExplainer final : public engine::MissExplainer {
 public:
  ClaimsExplainer(const PodClaims& claims, const DeviceIndex& index, const engine::Cluster& cluster) {
    const ClaimsByDevice holders = index_holders(index.inventory(), cluster.objects());
    cluster.live().for_each([&](engine::NodeIndex node) {
      const Site site = index.site(cluster.node(node));
      lacks_[site.node.name] = NodeExplainer(claims, site, holders).lacks();
    });
  }

  std::vector<Lack> lacks(const engine::Explanation::NodeState& node,
                          std::uint64_t /*reasons*/) const override {
    return lacks_.at(node.node->name);
  }
  // A node whose matching devices are taken is nearer than one that has none.
  double shortfall(const engine::Explanation::NodeState& node, std::uint64_t /*reasons*/) const override {
    double sum = 0;
    for (const Lack& lack : lacks_.at(node.node->name)) sum += lack.holders.empty() ? 1 : 0.5;
    return sum;
  }

 private:
  absl::flat_hash_map<model::Symbol, std::vector<Lack>> lacks_;
};

}  // namespace

std::shared_ptr<const engine::MissExplainer> explain_claims(const PodClaims& claims, const DeviceIndex& index,
                                                            const engine::Cluster& cluster) {
  return std::make_shared<const ClaimsExplainer>(claims, index, cluster);
}

}  // namespace stowage::plugins::devices
