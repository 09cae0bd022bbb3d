#include "plugins/volumes/local_hosts.h"

#include <algorithm>
#include <set>

namespace stowage::plugins::volumes {
namespace {

using HostNames = std::set<Symbol>;

void keep_common_hosts(std::optional<HostNames>& hosts, const HostNames& others) {
  if (!hosts) hosts = others;
  std::erase_if(*hosts, [&](const Symbol& host) { return !others.contains(host); });
}

HostNames hosts_named_by(const PersistentVolume& volume) {
  HostNames named;
  if (!volume.node_affinity) return named;
  for (const model::NodeSelectorTerm& term : volume.node_affinity->terms) {
    std::optional<HostNames> of_term;
    for (const model::Requirement& requirement : term.match_expressions) {
      if (requirement.key != "kubernetes.io/hostname" || requirement.op != model::Operator::In) continue;
      keep_common_hosts(of_term, {requirement.values.begin(), requirement.values.end()});
    }
    if (of_term) named.merge(*of_term);
  }
  return named;
}

}  // namespace

std::optional<std::vector<Symbol>> hosts_of_bound_volumes(const Pod& pod, const ObjectStore& objects) {
  std::optional<HostNames> hosts;
  for (const model::Volume& volume : pod.spec->volumes) {
    if (!has_claim(volume)) continue;
    const Symbol& name = objects.find<Claim>(pod.ns, claim_name(pod, volume))->volume_name;
    if (name.empty()) continue;
    const auto* bound = objects.find<PersistentVolume>(name);
    if (bound == nullptr) return std::nullopt;
    if (const HostNames named = hosts_named_by(*bound); !named.empty()) keep_common_hosts(hosts, named);
  }
  if (!hosts) return std::nullopt;
  return std::vector<Symbol>(hosts->begin(), hosts->end());
}

}  // namespace stowage::plugins::volumes
