#include "tests/kube/decode/reading.h"

#include "kube/input/document.h"

namespace stowage::testing {

Reading::Reading(std::string_view bytes, kube::DecodeOptions options, int threads, kube::Limits limits) {
  const parallel::Workers workers(threads);
  kube::Reader reader(workers, limits);
  try {
    manifest = reader.read({.path = "in.yaml", .bytes = bytes, .decode = std::move(options)});
    warnings = reader.warnings();
  } catch (const kube::InputError& refusal) {
    error = refusal.what();
  }
}

std::string Reading::summary() const {
  std::string text = error;
  for (const kube::Manifest::Entry& entry : manifest.entries) {
    text += (text.empty() ? "" : ", ") + kube::describe(*entry.object);
  }
  return text;
}

std::string sample_objects(const std::string& file) {
  return kube::read_file(STOWAGE_SOURCE_DIR "/tests/fuzz/seeds/objects/" + file);
}

std::string sample_pod_json(const std::string& name, const std::string& more_spec) {
  return R"({"apiVersion":"v1","kind":"Pod","metadata":{"name":")" + name +
         R"("},"spec":{"containers":[{"name":"main"}])" + (more_spec.empty() ? "" : ",") + more_spec + "}}";
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  result.reserve(text.size() * times);
  for (std::size_t i = 0; i < times; ++i) result += text;
  return result;
}

}  // namespace stowage::testing
