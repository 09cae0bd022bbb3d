#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/extender.h"
#include "model/configuration.h"

namespace stowage::kube {

// An extender that is called over HTTP or HTTPS, in kube-scheduler's wire format.
//
// It sends every field of an object only if `Object::json` was kept; otherwise those of the model.
class HttpExtender final : public engine::Extender {
 public:
  explicit HttpExtender(model::ExtenderConfig config);
  ~HttpExtender() override;

  const model::ExtenderConfig& config() const override;
  bool is_interested(const model::Pod& pod) const override;

  Filtered filter(const model::Pod& pod, std::span<const model::Node* const> nodes) const override;
  std::vector<std::int64_t> prioritize(const model::Pod& pod,
                                       std::span<const model::Node* const> nodes) const override;
  std::vector<Victims> preempt(const model::Pod& pod, const std::vector<Victims>& candidates) const override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// An HttpExtender for each extender of the configuration, as SchedulerOptions takes them.
std::vector<std::shared_ptr<const engine::Extender>> make_extenders(
    const model::Configuration& configuration);

}  // namespace stowage::kube
