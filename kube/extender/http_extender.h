#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/framework/extender.h"
#include "kube/http/client.h"
#include "model/configuration.h"

namespace stowage::kube {

// An extender that is called over HTTP or HTTPS, in kube-scheduler's wire format.
//
// It sends every field of an object only if `Object::json` was kept; otherwise those of the model.
class HttpExtender final : public engine::Extender {
 public:
  explicit HttpExtender(model::ExtenderConfig config);

  const model::ExtenderConfig& config() const override { return config_; }
  bool is_interested(const model::Pod& pod) const override;

  Filtered filter(const model::Pod& pod, std::span<const model::Node* const> nodes) const override;
  std::vector<std::int64_t> prioritize(const model::Pod& pod,
                                       std::span<const model::Node* const> nodes) const override;
  std::vector<Victims> preempt(const model::Pod& pod, const std::vector<Victims>& candidates) const override;

 private:
  // Posts the request and returns `read_reply(body)`. Whatever goes wrong becomes an AttemptError.
  template <class ReadReply>
  auto call(const std::string& verb, const std::string& request, ReadReply read_reply) const;

  model::ExtenderConfig config_;
  HttpClient client_;
};

// Where and how to call an extender. The live scheduler sends the bind verb with these.
std::string extender_url(const model::ExtenderConfig& config, const std::string& verb);
TlsOptions extender_tls(const model::ExtenderConfig& config);

// An HttpExtender for each extender of the configuration, as SchedulerOptions takes them.
std::vector<std::shared_ptr<const engine::Extender>> make_extenders(
    const model::Configuration& configuration);

}  // namespace stowage::kube
