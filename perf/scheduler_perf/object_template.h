#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "kube/decode/decoder.h"
#include "kube/input/document.h"
#include "model/object.h"
#include "perf/scheduler_perf/text_template.h"

namespace stowage::perf {

// What decides whether a deleted pod stays. No kubelet runs, so one that stays does so for good.
struct DeletionDelays {
  bool grace_period = true;
  bool finalizers = false;
};

// An object on its way to the API server.
struct Draft {
  std::shared_ptr<model::Object> object;  // Null for a kind that placement does not read.
  std::string generate_name;              // Used if the object has no name.
  DeletionDelays deletion_delays;
};

// A file that objects are made from. Everything here throws kube::InputError.
class ObjectTemplate {
 public:
  enum class Syntax : std::uint8_t { literal, go_template };
  ObjectTemplate(std::string text, std::string file, Syntax syntax);

  const std::string& file() const { return file_; }
  bool varies() const { return expander_ && expander_->reads_index(); }
  std::string text(std::int64_t index, std::int64_t count) const;
  kube::Document parse(std::string_view text) const;

 private:
  std::string text_;
  std::string file_;
  std::optional<TextTemplate> expander_;
};
using TemplateRef = std::shared_ptr<const ObjectTemplate>;

// Makes the `count` objects of one op. A text that comes again is parsed once.
class Drafter {
 public:
  // `kind` is what the template must hold, if the op asks for one.
  Drafter(TemplateRef source, std::int64_t count, std::optional<model::Kind> kind = {},
          const model::Release& release = model::default_release());

  Draft make(std::int64_t index);

 private:
  Draft decode(kube::Value root);

  TemplateRef source_;
  std::int64_t count_;
  std::optional<model::Kind> kind_;
  kube::Decoder decoder_;
  std::optional<kube::Document> fixed_document_;
  std::unordered_map<std::string, Draft> pods_by_text_;  // Under an empty text, if that does not vary.
};

}  // namespace stowage::perf
