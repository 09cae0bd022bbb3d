#include "api/session/setup.h"

#include <fmt/format.h>

#include <stdexcept>

#include "api/session/loading.h"
#include "kube/config/configuration.h"
#include "kube/extender/http_extender.h"
#include "plugins/registry.h"

namespace stowage::api {
namespace {

model::Release release_of(const Options& options) {
  try {
    return model::Release(options.kubernetes_version, options.feature_gates);
  } catch (const std::invalid_argument& problem) {
    throw Error(Error::Code::invalid_input, problem.what());
  }
}

}  // namespace

Setup::Setup(const Options& options) : custom_plugins(options.plugins) {
  apply = options.apply;
  if (!apply.controllers && (apply.replace || apply.hpa_max || apply.as_one_set)) {
    throw Error(Error::Code::invalid_input, "the options for applying need `controllers`");
  }
  if (options.threads < 0)
    throw Error(Error::Code::invalid_input, "the number of threads cannot be negative");

  registry = [this](ReserveLog& reserves) {
    engine::Registry all = plugins::built_in();
    custom_plugins.add_to(all, reserves);
    return all;
  };
  ReserveLog unused(nullptr);
  const engine::Registry known = registry(unused);
  configuration = refusing_bad_input([&] {
    if (options.configuration.empty()) return known.default_configuration();
    return kube::read_configuration(options.configuration, options.configuration_name, known);
  });
  configuration.release = release_of(options);
  for (const model::Profile& profile : configuration.profiles) {
    if (profile.missing.empty()) continue;
    warnings.push_back(fmt::format("profile {} enables {}, which stowage lacks, so its pods are unknown",
                                   profile.scheduler_name.view(), fmt::join(profile.missing, ", ")));
  }
  custom_plugins.configure(configuration, warnings);
  if (custom_plugins.any_unreserves()) unreserve = call_unreserve;

  workers = std::make_shared<const parallel::Workers>(options.threads);
  scheduler.workers = workers;
  scheduler.use_cache = options.cache;
  scheduler.seed = options.seed;
  scheduler.warn = options.warn;
  for (const std::string& name : options.adopt) scheduler.adopted.emplace_back(name);
  scheduler.extenders = refusing_bad_input([&] { return kube::make_extenders(configuration); });
}

}  // namespace stowage::api
