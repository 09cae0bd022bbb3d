#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The CEL selectors of device classes and resource claims. This is the only header that other layers need.
namespace stowage::cel {

struct Dialect {
  bool has_consumable_capacity = true;  // Without it, `device.allowMultipleAllocations` is refused.
};

// A device as a selector sees it.
struct Device {
  enum class Type : std::uint8_t { integer, boolean, string, version, capacity };
  // An attribute or a capacity. No two of either have the same domain and id.
  struct Entry {
    std::string_view domain;
    std::string_view id;
    Type type;
    std::string_view value;  // As JSON spells it, without quotes.
  };

  std::string_view driver;
  bool allows_multiple_allocations = false;
  std::vector<Entry> entries;
};

struct Verdict {
  enum class Answer : std::uint8_t {
    no,
    yes,
    error,    // `text` is kube-scheduler's.
    unknown,  // `text` says why, and continues "the expression ...".
  };
  Answer answer = Answer::no;
  std::string text;

  bool operator==(const Verdict&) const = default;
};

// A compiled expression. Any number of threads may use one.
class Selector {
 public:
  // Takes any text. The time and memory that it needs, and that evaluate() needs, have fixed bounds.
  explicit Selector(std::string_view expression, Dialect dialect = {});

  // Why the API server would not store it. Every verdict is then unknown.
  const std::optional<std::string>& refusal() const { return refusal_; }
  // The ids of the entries that can bear on a verdict, in whatever domain; nothing if all can. Devices that
  // agree on these, on the driver and on allowing multiple allocations get the same verdict.
  const std::optional<std::vector<std::string>>& ids_read() const { return ids_read_; }

  Verdict evaluate(const Device& device) const;

 private:
  std::shared_ptr<const struct Expression> root_;  // Null if it did not compile.
  std::size_t variable_count_ = 0;
  std::optional<std::string> refusal_;
  std::string why_unknown_;
  std::optional<std::vector<std::string>> ids_read_;
};

// Why a text is not a version in the sense of semver 2.0.0, as an attribute's must be.
std::optional<std::string> version_fault(std::string_view text);

}  // namespace stowage::cel
