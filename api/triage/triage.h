#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "stowage/placement.h"

// The pods that have no node, by cause.
namespace stowage::api {

// A change that was tried, and with which the pods in question all get a node.
struct Fix {
  std::string_view kind;  // request, toleration, rule, maxUnavailable, nodes or several
  std::string message;
  std::vector<std::pair<std::string, std::int64_t>> nodes_like = {};  // How many copies of which nodes.

  bool operator==(const Fix&) const = default;
};

struct Cause {
  struct Owner {
    std::string name;
    std::size_t pods = 0;
  };

  Status status = Status::unschedulable;
  std::string text;
  std::vector<std::size_t> rows = {};
  std::vector<Owner> owners = {};  // Those with the most pods first.
};

// Largest first.
std::vector<Cause> causes_in(const Placements& rows);

// What a fix would have to change: the pod's workload as "namespace/Kind/name", or else "namespace/Pod/name".
std::string owner_of(const Placement& row);

// An entry without fixes says that none was found. What has no entry was not searched for.
struct FoundFixes {
  const std::vector<Fix>* of(const Cause& cause) const;
  const std::vector<Fix>* of(const WorkloadResult& workload) const;

  std::map<std::pair<Status, std::string>, std::vector<Fix>> by_cause;
  std::map<std::string, std::vector<Fix>> by_workload;
  std::vector<std::string> warnings;
};

struct Triage {
  std::vector<Cause> causes;
  FoundFixes fixes;
};

}  // namespace stowage::api
