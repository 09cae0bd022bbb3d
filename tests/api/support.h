#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <string_view>

#include "stowage/cluster.h"

namespace stowage {
inline std::ostream& operator<<(std::ostream& out, Status status) { return out << to_string(status); }
}  // namespace stowage

// Short ways to fill and read a cluster through the public API alone.
namespace stowage::api_test {

// With 16Gi, and its name as host label.
Node node(const std::string& name, const std::string& cpu = "4");
// Its UID is "uid-<name>".
Pod pod(const std::string& name, const std::string& cpu = "1", const std::string& node_name = {},
        int priority = 0);
// The nodes a and b.
Cluster two_nodes(const Options& options = {});

Batch load_both(Session& session, std::string_view state, std::string_view applied);

// As in "one=a two=unschedulable".
std::string outcome(const Placements& rows);
// Every node and pod, with all that PodInfo shows.
std::string contents(const Session& session);

// The code and the text of the Error that a call throws.
struct Refusal {
  std::optional<Error::Code> code;
  std::string text;
  bool says(std::string_view part) const { return text.find(part) != std::string::npos; }
};
Refusal refusal(const std::function<void()>& call);

}  // namespace stowage::api_test
