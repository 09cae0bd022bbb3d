#pragma once

#include <optional>
#include <string>

#include "frontends/cli/output/output.h"
#include "kube/json/writer.h"
#include "model/pod.h"
#include "model/release.h"
#include "stowage/questions.h"

// The input and output of kubernetes-sigs/cluster-capacity, which `capacity --podspec` stands in for.
namespace stowage::cli {

struct PodSpecFile {
  model::Pod pod;
  std::vector<std::string> warnings;
};
PodSpecFile read_podspec(const std::string& path, const std::string& default_namespace,
                         const model::Release& release);

void write_review_text(const model::Pod& pod, const Capacity& capacity, bool verbose);
void write_review_document(const model::Pod& pod, const Capacity& capacity, kube::JsonWriter::Format format);

}  // namespace stowage::cli
