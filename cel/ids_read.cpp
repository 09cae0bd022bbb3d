#include "cel/ids_read.h"

#include <algorithm>

namespace stowage::cel {
namespace {

// Follows the three levels of `device` through an expression. If one is put to any use but looking up a
// fixed id, such as counting or iterating, then every entry may matter.
class IdFinder {
 public:
  using Form = Expression::Form;

  explicit IdFinder(std::size_t variable_count) : variables_(variable_count, Level::other) {
    variables_[0] = Level::device;
  }

  std::optional<std::vector<std::string>> find(const Expression& root) {
    use(root);
    if (reads_everything_) return std::nullopt;
    std::sort(ids_.begin(), ids_.end());
    ids_.erase(std::unique(ids_.begin(), ids_.end()), ids_.end());
    return ids_;
  }

 private:
  enum class Level : std::uint8_t { device, domains, ids, other };

  void use(const Expression& node) { reads_everything_ |= visit(node) != Level::other; }

  Level visit(const Expression& node) {
    switch (node.form) {
      case Form::variable:
        return variables_[node.slot];
      case Form::bind:
        variables_[node.slot] = visit(node.operands[0]);
        reads_everything_ |= variables_[node.slot] == Level::domains;  // It matters whether there are any.
        return visit(node.operands[1]);
      case Form::select:
      case Form::optional_select:
        return descend(visit(node.operands[0]), &node.value);
      case Form::has:
        descend(visit(node.operands[0]), &node.value);
        return Level::other;
      case Form::index:
      case Form::optional_index:
        use(node.operands[1]);
        return descend(visit(node.operands[0]), literal_in(node.operands[1]));
      default:
        break;
    }
    if (node.name == "@in") {
      use(node.operands[0]);
      reads_everything_ |= descend(visit(node.operands[1]), literal_in(node.operands[0])) != Level::other;
    } else {
      for (const Expression& operand : node.operands) use(operand);
    }
    return Level::other;
  }

  static const Value* literal_in(const Expression& node) {
    return node.form == Form::literal && node.value.kind() == Kind::string ? &node.value : nullptr;
  }

  // `key` is null unless it is a string that is known in advance.
  Level descend(Level level, const Value* key) {
    if (level == Level::other) return level;
    if (level == Level::domains) return Level::ids;  // Every domain exists, if only as an empty map.
    if (key == nullptr) {
      reads_everything_ = true;
    } else if (level == Level::ids) {
      ids_.push_back(key->string());
    } else if (key->string() == "attributes" || key->string() == "capacity") {
      return Level::domains;
    }
    return Level::other;
  }

  std::vector<Level> variables_;
  std::vector<std::string> ids_;
  bool reads_everything_ = false;
};

}  // namespace

std::optional<std::vector<std::string>> find_ids_read(const Expression& root, std::size_t variable_count) {
  return IdFinder(variable_count).find(root);
}

}  // namespace stowage::cel
