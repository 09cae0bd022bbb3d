#include "kube/input/folders.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string_view>
#include <system_error>
#include <utility>

#include "kube/input/error.h"

namespace stowage::kube {
namespace {

namespace fs = std::filesystem;

// What a folder is part of.
enum class FolderLayout : std::uint8_t {
  plain,
  cluster_info,      // nodes.json, NAMESPACE/pods.json
  bundle_root,       // Beside cluster-resources/ are logs and files copied from hosts.
  bundle_resources,  // nodes.json, pods/NAMESPACE.json
  bundle_custom,     // custom-resources/PLURAL.GROUP/NAMESPACE.json
  gather_root,       // Beside cluster-scoped-resources/ and namespaces/ are logs and metrics.
  gather_resources,  // GROUP/PLURAL.yaml, GROUP/PLURAL/NAME.yaml, pods/NAME/NAME.yaml
};

bool is_any_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

// The name in lower case without its extension, if that is one of JSON or YAML.
std::optional<std::string> manifest_stem(const fs::path& file) {
  fs::path name = absl::AsciiStrToLower(file.filename().string());
  if (name.extension() == ".gz") name = name.stem();
  if (!is_any_of(name.extension().string(), {".json", ".jsonl", ".ndjson", ".yaml", ".yml"}))
    return std::nullopt;
  return name.stem().string();
}

// The built-in kind whose objects a dump keeps in a file or folder of this name.
std::optional<model::Kind> kind_named(const std::string& name) {
  constexpr std::array<std::pair<std::string_view, model::Kind>, 4> kShortNames = {
      {{"pvs", model::Kind::PersistentVolume},
       {"pvcs", model::Kind::PersistentVolumeClaim},
       {"resourcequota", model::Kind::ResourceQuota},
       {"priorityclass", model::Kind::PriorityClass}}};
  const std::string plural = absl::StrReplaceAll(name, {{"-", ""}});
  for (const auto& [short_name, kind] : kShortNames) {
    if (plural == short_name) return kind;
  }
  for (std::size_t i = 0; i < model::kKindCount; ++i) {
    const auto kind = static_cast<model::Kind>(i);
    if (model::info(kind).plural == plural && plural != "podgroups")
      return kind;  // Several groups have those.
  }
  return std::nullopt;
}

bool has_path(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::vector<fs::directory_entry> visible_entries(const fs::path& folder) {
  std::vector<fs::directory_entry> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    // Hidden names are editors' locks, macOS's "._" files and a mounted ConfigMap's second copy.
    if (!entry->path().filename().string().starts_with('.')) entries.push_back(*entry);
  }
  if (error) throw InputError({folder.string()}, "cannot be read: " + error.message());
  std::sort(entries.begin(), entries.end());
  return entries;
}

FolderLayout detect_layout(const fs::path& folder, const std::vector<fs::directory_entry>& entries) {
  if (has_path(folder / "cluster-resources/nodes.json")) return FolderLayout::bundle_root;
  if (has_path(folder / "cluster-scoped-resources")) return FolderLayout::gather_root;
  if (has_path(folder / "nodes.json") && has_path(folder / "pods") && has_path(folder / "groups.json")) {
    return FolderLayout::bundle_resources;
  }
  for (const std::string extension : {".json", ".yaml"}) {
    const auto is_namespace = [&](const fs::directory_entry& entry) {
      return has_path(entry.path() / ("replication-controllers" + extension));
    };
    if (has_path(folder / ("nodes" + extension)) && std::ranges::any_of(entries, is_namespace)) {
      return FolderLayout::cluster_info;
    }
  }
  return FolderLayout::plain;
}

// Nothing for an inner folder that holds none of the cluster's objects.
std::optional<FolderLayout> layout_inside(FolderLayout outer, const std::string& name) {
  switch (outer) {
    case FolderLayout::bundle_root:
      return name == "cluster-resources" ? std::optional(FolderLayout::bundle_resources) : std::nullopt;
    case FolderLayout::bundle_resources:
      if (name == "custom-resources") return FolderLayout::bundle_custom;
      return kind_named(name) ? std::optional(outer) : std::nullopt;
    case FolderLayout::gather_root:
      if (!is_any_of(name, {"cluster-scoped-resources", "namespaces"})) return std::nullopt;
      return FolderLayout::gather_resources;
    default:
      return outer;
  }
}

// Nothing for a file that is known to hold none of the objects that placement reads.
std::optional<InputFile> describe_file(const fs::path& file, const std::string& stem, FolderLayout layout) {
  if (layout == FolderLayout::plain) return InputFile{file.string()};
  std::optional<model::Kind> kind;
  if (layout == FolderLayout::cluster_info) {
    if (stem == "events") return std::nullopt;
    kind = kind_named(stem);
  } else if (layout == FolderLayout::bundle_resources) {
    // pods-errors.json tells what could not be collected. Reading it leads to a warning that names it.
    if (stem.ends_with("-errors") && kind_named(stem.substr(0, stem.rfind('-')))) {
      return InputFile{.path = file.string(), .may_be_foreign = true};
    }
    kind = kind_named(file.parent_path().filename().string());
    if (!kind) kind = kind_named(stem);
    if (!kind) return std::nullopt;
  } else if (layout == FolderLayout::bundle_root && stem == "analysis") {
    return std::nullopt;
  }
  return InputFile{.path = file.string(), .kind = kind, .may_be_foreign = !kind};
}

void add_folder(const fs::path& folder, FolderLayout layout, FolderOptions options,
                std::vector<InputFile>& files) {
  const std::vector<fs::directory_entry> entries = visible_entries(folder);
  if (layout == FolderLayout::plain && options.detect_dumps) layout = detect_layout(folder, entries);
  for (const fs::directory_entry& entry : entries) {
    std::error_code ignored;  // What cannot be examined is reported when it is opened.
    if (!entry.is_directory(ignored)) {
      const std::optional<std::string> stem = manifest_stem(entry.path());
      if (auto file = stem ? describe_file(entry.path(), *stem, layout) : std::nullopt)
        files.push_back(*file);
    } else if (options.recursive && !entry.is_symlink(ignored)) {  // A link to a folder could make a loop.
      const std::optional<FolderLayout> inner = layout_inside(layout, entry.path().filename().string());
      if (inner) add_folder(entry.path(), *inner, options, files);
    }
  }
}

}  // namespace

std::vector<InputFile> list_files(const std::string& path, FolderOptions options) {
  if (std::error_code ignored; path == "-" || !fs::is_directory(path, ignored)) return {{path}};
  std::vector<InputFile> files;
  add_folder(path, FolderLayout::plain, options, files);
  if (files.empty()) {
    throw InputError({path}, std::string("the folder has no .json, .yaml or .yml file") +
                                 (options.recursive ? "" : "; -R reads the folders inside it too"));
  }
  return files;
}

bool is_dump_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored) && detect_layout(path, visible_entries(path)) != FolderLayout::plain;
}

}  // namespace stowage::kube
