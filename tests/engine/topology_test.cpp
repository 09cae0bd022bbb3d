#include "engine/cluster/topology.h"

#include <doctest/doctest.h>

#include <map>

#include "engine/cluster/cluster.h"
#include "tests/support/builders.h"

namespace stowage::testing {
namespace {

// The domains of nodes named a, b, c and so on, which have these host labels. A space is no label.
// They are numbered as they first appear.
std::string host_domains(std::string_view labels,
                         engine::Topology::Form form = engine::Topology::Form::plain) {
  engine::Cluster cluster;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    TestNode node(std::string(1, static_cast<char>('a' + i)));
    node.label(kHostKey, Symbol(labels.substr(i, 1)));
    cluster.put_node((labels[i] == ' ' ? node.without_label(kHostKey) : node).build());
  }
  cluster.renumber();
  const engine::Topology topology(cluster.nodes(), kHostKey, form);
  std::string domains;
  std::map<engine::Domain, std::size_t> numbers;
  for (const engine::NodeRecord* record : cluster.nodes()) {
    const engine::Domain domain = topology.domain_of(record->index);
    domains += domain == engine::kNoDomain
                   ? " "
                   : std::to_string(numbers.emplace(domain, numbers.size()).first->second);
  }
  return domains;
}

}  // namespace

TEST_CASE("nodes share a domain by their label, also where it is another node's name") {
  CHECK(host_domains("abcd") == "0123");
  CHECK(host_domains("abad") == "0102");
  CHECK(host_domains("bbcd") == "0012");
  CHECK(host_domains("adcd") == "0121");
  CHECK(host_domains("a ca") == "0 10");
  CHECK(host_domains("a c ", engine::Topology::Form::missing_as_empty) == "0121");
  CHECK(host_domains("aa a", engine::Topology::Form::each_node) == "01 2");
}

}  // namespace stowage::testing
