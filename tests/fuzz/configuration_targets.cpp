#include "kube/config/configuration.h"
#include "perf/scheduler_perf/object_template.h"
#include "perf/scheduler_perf/suite.h"
#include "plugins/registry.h"
#include "tests/fuzz/targets.h"

namespace stowage::fuzz {

void configuration(std::string_view bytes) {
  static const engine::Registry registry = plugins::built_in();
  const model::Configuration read = kube::read_configuration(bytes, "configuration", registry);
  expect(!read.profiles.empty(), "a configuration has a profile");
}

void templates(std::string_view bytes) {
  // A suite opens the files that it names. Without a way to write '/', those are all among the seeds.
  if (bytes.starts_with("- name:") && bytes.find_first_of("/\\!") == std::string_view::npos) {
    perf::read_suite(bytes, STOWAGE_SOURCE_DIR "/tests/fuzz/seeds/templates/suite.yaml",
                     perf::Selection("", ""));
    return;
  }
  constexpr std::int64_t kCount = 1000;
  perf::Drafter drafter(std::make_shared<const perf::ObjectTemplate>(
                            std::string(bytes), "template", perf::ObjectTemplate::Syntax::go_template),
                        kCount);
  for (const std::int64_t index : {0, 1, 999}) drafter.make(index);
}

}  // namespace stowage::fuzz
