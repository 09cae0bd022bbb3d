#include "kube/extender/http_extender.h"

#include <algorithm>

#include "kube/extender/wire.h"
#include "kube/input/error.h"

namespace stowage::kube {

std::string extender_url(const model::ExtenderConfig& config, const std::string& verb) {
  return config.url_prefix.substr(0, config.url_prefix.find_last_not_of('/') + 1) + '/' + verb;
}

TlsOptions extender_tls(const model::ExtenderConfig& config) {
  TlsOptions tls = config.tls;
  // Upstream's rule, surprising as it is: enableHTTPS without a CA turns verification off.
  if (config.enable_https && tls.ca_file.empty() && tls.ca_data.empty()) tls.insecure = true;
  return tls;
}

HttpExtender::HttpExtender(model::ExtenderConfig config)
    : config_(std::move(config)), client_({.tls = extender_tls(config_), .timeout = config_.timeout}) {}

bool HttpExtender::is_interested(const model::Pod& pod) const {
  if (config_.managed_resources.empty()) return true;
  const auto names_managed = [&](const model::Container& container) {
    return std::any_of(config_.managed_resources.begin(), config_.managed_resources.end(),
                       [&](const auto& name) {
                         return find(container.resources.requests, name) != nullptr ||
                                find(container.resources.limits, name) != nullptr;
                       });
  };
  return std::any_of(pod.spec->containers.begin(), pod.spec->containers.end(), names_managed) ||
         std::any_of(pod.spec->init_containers.begin(), pod.spec->init_containers.end(), names_managed);
}

template <class ReadReply>
auto HttpExtender::call(const std::string& verb, const std::string& request, ReadReply read_reply) const {
  const std::string url = extender_url(config_, verb);
  const auto failure = [&](const std::string& detail) {
    return engine::AttemptError("failed " + verb + " with extender at URL " + url + detail);
  };
  try {
    const HttpReply reply = client_.post_json(url, request);
    if (reply.status != 200) throw failure(", code " + std::to_string(reply.status));
    return read_reply(reply.body);
  } catch (const HttpError& error) {
    throw failure(std::string(": ") + error.what());
  } catch (const InputError& error) {
    throw failure(": " + (error.field().empty() ? "" : error.field() + ": ") + error.problem());
  }
}

HttpExtender::Filtered HttpExtender::filter(const model::Pod& pod, NodeList nodes) const {
  const bool by_name = config_.node_cache_capable;
  return call(config_.filter_verb, write_nodes_request(pod, nodes, by_name),
              [&](std::string_view body) { return read_filter_reply(body, nodes, by_name); });
}

std::vector<std::int64_t> HttpExtender::prioritize(const model::Pod& pod, NodeList nodes) const {
  return call(config_.prioritize_verb, write_nodes_request(pod, nodes, config_.node_cache_capable),
              [&](std::string_view body) { return read_prioritize_reply(body, nodes); });
}

Candidates HttpExtender::preempt(const model::Pod& pod, const Candidates& candidates) const {
  return call(config_.preempt_verb, write_preempt_request(pod, candidates, config_.node_cache_capable),
              [&](std::string_view body) { return read_preempt_reply(body, candidates); });
}

std::vector<std::shared_ptr<const engine::Extender>> make_extenders(
    const model::Configuration& configuration) {
  std::vector<std::shared_ptr<const engine::Extender>> extenders;
  extenders.reserve(configuration.extenders.size());
  for (const model::ExtenderConfig& config : configuration.extenders) {
    extenders.push_back(std::make_shared<HttpExtender>(config));
  }
  return extenders;
}

}  // namespace stowage::kube
