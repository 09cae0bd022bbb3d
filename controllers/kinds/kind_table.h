#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "controllers/kinds/expression.h"

namespace stowage::controllers {

// The values of a pod set's `like`, and of its `onChange` in the order of OnChange.
inline constexpr std::array<std::string_view, 3> kStandInKinds = {"Deployment", "StatefulSet", "Job"};
inline constexpr std::array<std::string_view, 5> kOnChangeNames = {"replace", "rollOut", "alongside", "keep",
                                                                   "unknown"};

// The variables that every row starts with, for this resource.
std::vector<Data> row_variables(const Data& resource, const std::string& ns, const std::string& name);

// Which pods each custom kind makes: the rows of kinds.yaml, and then the user's. Any thread may read it.
class KindTable {
 public:
  struct Row {
    // Patterns, as for the shell.
    std::vector<std::string> groups;
    std::vector<std::string> kinds;
    Expression body;  // Null if the kind makes no pods.
    bool makes_objects = false;
  };

  // Adds the rows of a file. Throws InputError.
  void extend(std::string_view yaml, const std::string& file);
  // "Kind" or "Kind.group", in any case, or several with commas. Such resources make no pods. Throws
  // std::invalid_argument.
  void ignore(const std::string& kinds);

  // Null if no row has the kind.
  const Row* find(std::string_view api_version, std::string_view kind) const;
  // Whether an object of a kind that the model lacks can bear on the answer.
  bool needs(kube::Value object, bool is_applied) const;

 private:
  std::vector<Row> own_rows_;
  std::vector<Row> ignored_;
};

}  // namespace stowage::controllers
