#include <charconv>

#include "kube/decode/parts.h"

namespace stowage::kube::decode {
namespace {

using model::Kind;
using Strategy = model::UpdateStrategy;

Strategy default_strategy(Kind kind) {
  constexpr model::IntOrPercent kQuarter = {.value = 25, .is_percent = true};
  if (kind == Kind::Deployment) return {.max_surge = kQuarter, .max_unavailable = kQuarter};
  return {.max_unavailable = {.value = 1}};
}

// What the API server's validation refuses.
void check_strategy(Value value, Kind kind, const Strategy& strategy) {
  if (strategy.type == (kind == Kind::Deployment ? Strategy::Type::OnDelete : Strategy::Type::Recreate)) {
    value["type"].fail(kind == Kind::Deployment ? "must be RollingUpdate or Recreate"
                                                : "must be RollingUpdate or OnDelete");
  }
  if (strategy.type != Strategy::Type::RollingUpdate) return;
  const auto refuse = [&](std::string problem) {
    value["rollingUpdate"].fail_at("maxUnavailable", std::move(problem));
  };
  if (strategy.max_unavailable.is_percent && strategy.max_unavailable.value > 100) {
    refuse("must not be greater than 100%");
  }
  const bool surges = strategy.max_surge.value != 0;
  if (!surges && strategy.max_unavailable.value == 0) refuse("may not be 0 when maxSurge is 0");
  if (kind == Kind::DaemonSet && surges && strategy.max_unavailable.value != 0) {
    refuse("must be set to 0 when maxSurge is not 0");
  }
}

}  // namespace

std::optional<model::IntOrPercent> read_int_or_percent(Value value) {
  if (!value) return std::nullopt;
  if (!value.is_string()) return model::IntOrPercent{.value = *read_count(value)};
  const std::string_view text = value.string();
  model::IntOrPercent share = {.is_percent = true};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), share.value);
  if (error != std::errc() || share.value < 0 || text.substr(end - text.data()) != "%") {
    value.fail(quote(text) + " is neither a number without quotes nor a percentage such as \"25%\"");
  }
  return share;
}

Strategy read_update_strategy(const DecodeContext& context, Kind kind, Value spec) {
  const Value value = spec[kind == Kind::Deployment ? "strategy" : "updateStrategy"];
  const Value rolling = value["rollingUpdate"];
  Strategy strategy = default_strategy(kind);
  strategy.type = read_enum(value["type"], {"RollingUpdate", "Recreate", "OnDelete"}, strategy.type);
  if (kind == Kind::StatefulSet) {
    // Its maxUnavailable is behind a feature gate that is off, so the API server drops it.
    strategy.partition = read_count(rolling["partition"]).value_or(0);
  } else {
    strategy.max_surge = read_int_or_percent(rolling["maxSurge"]).value_or(strategy.max_surge);
    strategy.max_unavailable =
        read_int_or_percent(rolling["maxUnavailable"]).value_or(strategy.max_unavailable);
  }
  if (context.is_manifest) check_strategy(value, kind, strategy);
  return strategy;
}

}  // namespace stowage::kube::decode
