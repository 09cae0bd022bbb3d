#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/object.h"

namespace stowage::kube {

struct InputFile {
  std::string path;
  // In a dump: the kind that the file's name tells, for older tools that leave it out of their objects.
  std::optional<model::Kind> kind = {};
  // In a dump, and not named after a kind: it may hold something else than Kubernetes objects.
  bool may_be_foreign = false;
};

struct FolderOptions {
  bool recursive = false;
  // Know the folders of `kubectl cluster-info dump`, of a support bundle and of OpenShift's must-gather.
  bool detect_dumps = false;
};

// The path itself, or the JSON and YAML files of the folder that it names, sorted by name. Throws InputError.
std::vector<InputFile> list_files(const std::string& path, FolderOptions options);

// Whether the path names the top folder of such a dump.
bool is_dump_folder(const std::string& path);

}  // namespace stowage::kube
