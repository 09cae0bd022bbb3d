#include "api/session/setup.h"

#include <fmt/format.h>

#include <stdexcept>

#include "api/session/loading.h"
#include "kube/config/configuration.h"
#include "kube/extender/http_extender.h"
#include "kube/input/document.h"
#include "plugins/registry.h"

namespace stowage::api {
namespace {

// Calls `read`, and turns what it says of a bad option into the public Error.
template <class Read>
auto refusing_bad_option(Read read) {
  try {
    return refusing_bad_input(read);
  } catch (const std::invalid_argument& problem) {
    throw Error(Error::Code::invalid_input, problem.what());
  }
}

controllers::KindTable kind_table_of(const Options& options) {
  controllers::KindTable table;
  for (const Input& file : options.kinds) {
    table.extend(file.bytes ? std::string(*file.bytes) : kube::read_file(file.path),
                 file.path.empty() ? "kinds" : file.path);
  }
  for (const std::string& kind : options.ignored_kinds) table.ignore(kind);
  return table;
}

}  // namespace

Setup::Setup(const Options& options) : custom_plugins(options.plugins) {
  keeps_manifests = options.keep_manifests;
  apply = options.apply;
  if (!apply.controllers && (apply.replace || apply.hpa_max || apply.as_one_set || !options.kinds.empty() ||
                             !options.ignored_kinds.empty())) {
    throw Error(Error::Code::invalid_input, "the options for applying need `controllers`");
  }
  kinds = refusing_bad_option([&] { return kind_table_of(options); });
  admission = refusing_bad_option([&] { return controllers::AdmissionPlugins(options.admission_plugins); });
  if (options.threads < 0)
    throw Error(Error::Code::invalid_input, "the number of threads cannot be negative");

  const model::Release release =
      refusing_bad_option([&] { return model::Release(options.kubernetes_version, options.feature_gates); });
  registry = [this, release](ReserveLog& reserves) {
    engine::Registry all = plugins::built_in(release);
    custom_plugins.add_to(all, reserves);
    return all;
  };
  ReserveLog unused(nullptr);
  const engine::Registry known = registry(unused);
  configuration = refusing_bad_input([&] {
    if (options.configuration.empty()) return known.default_configuration();
    return kube::read_configuration(options.configuration, options.configuration_name, known);
  });
  admission.release = configuration.release;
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
