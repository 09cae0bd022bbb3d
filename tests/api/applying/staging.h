#pragma once

#include <ostream>
#include <string>
#include <string_view>

#include "stowage/questions.h"
#include "tests/api/support.h"

namespace stowage {
inline std::ostream& operator<<(std::ostream& out, WorkloadStatus status) { return out << to_string(status); }
}  // namespace stowage

// Short YAML, and a cluster to apply it to. Arguments are members of flow maps.
namespace stowage::applying_test {

// Named n1, n2 and so on, each in a zone of its own, with this many cpus.
std::string nodes(std::initializer_list<int> cpus, std::string_view spec = "", int first = 1);
std::string object(std::string_view api_version, std::string_view kind, std::string_view name,
                   std::string_view rest);
std::string quota(std::string_view hard);
std::string autoscaler(int least, int most);

struct App {
  std::string kind = "Deployment";
  std::string name = "web";
  int replicas = 2;  // Negative leaves it out.
  int cpus = 1;
  int version = 1;
  std::string spec = {};
  std::string pod = {};
  std::string container = {};
  std::string annotations = {};

  std::string yaml() const;
  App with(int App::*field, int value) const;
};

std::string rolling(std::string_view max_surge, std::string_view max_unavailable,
                    std::string_view field = "strategy");

// Each release meets the saved state of the one before, as it would meet a dump.
class Staging {
 public:
  explicit Staging(std::string state) : state_(std::move(state)) {}

  Staging& apply(const std::string& manifests, ApplyOptions options = {});
  Staging& apply(const App& app, ApplyOptions options = {}) { return apply(app.yaml(), options); }
  void add(const std::string& objects) { state_ += "\n" + objects; }

  // As in "web=stuck:1/3 db=unchanged:2/2".
  std::string verdicts() const;
  bool says(std::string_view words) const;
  bool warns(std::string_view words) const;
  // How many pods each node has, as in "n1=2 n2=1 =1", where the last has none.
  std::string spread() const;

  const Placements& rows() const { return rows_; }
  const std::vector<PodInfo>& pods() const { return pods_; }
  const std::string& state() const { return saved_; }

 private:
  std::string state_;  // What was added since `saved_`.
  std::string saved_;
  Placements rows_;
  std::vector<std::string> warnings_;
  std::vector<PodInfo> pods_;
};

}  // namespace stowage::applying_test
