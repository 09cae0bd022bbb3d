#include "controllers/apply/hooks.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <set>
#include <string>

namespace stowage::controllers {
namespace {

// The words of a list with commas, in lower case.
std::set<std::string> annotation_words(const model::Object& object, std::string_view key) {
  std::set<std::string> words;
  for (const model::Label& annotation : object.annotations) {
    if (annotation.key != key) continue;
    const std::string text = absl::AsciiStrToLower(annotation.value.str());
    words = absl::StrSplit(text, absl::ByAnyChar(", \t\n"), absl::SkipEmpty());
  }
  return words;
}

// Anything but a Job or a pod goes on running, unless its policy has it deleted.
bool hook_ends(const model::Object& object) {
  return object.kind == model::Kind::Job || object.kind == model::Kind::Pod ||
         annotation_words(object, "helm.sh/hook-delete-policy").contains("hook-succeeded") ||
         annotation_words(object, "argocd.argoproj.io/hook-delete-policy").contains("hooksucceeded");
}

}  // namespace

std::vector<Hook> hook_turns(const model::Object& object) {
  // Argo CD passes over Helm's annotation where its own is there.
  std::set<std::string> events = annotation_words(object, "argocd.argoproj.io/hook");
  if (events.empty()) events = annotation_words(object, "helm.sh/hook");
  if (events.empty()) return {Hook::none};

  std::vector<Hook> turns;
  if (events.contains("pre-install") || events.contains("pre-upgrade") || events.contains("presync")) {
    turns.push_back(Hook::before);
  }
  if (events.contains("sync")) turns.push_back(Hook::during);
  if (events.contains("post-install") || events.contains("post-upgrade") || events.contains("postsync")) {
    turns.push_back(Hook::after);
  }
  if (!turns.empty() && !hook_ends(object)) return {Hook::none};
  return turns;
}

}  // namespace stowage::controllers
