#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cstddef>

#include "engine/cluster/types.h"

namespace stowage::engine {

// Finds the label selectors that may match a pod, without reading the others.
//
// Each is filed under its namespace and the values of one of its In requirements: the one under which the
// fewest others are filed. A selector that has no such requirement is a candidate for its whole namespace.
template <class Item>
class SelectorIndex {
 public:
  void add(const Symbol& ns, const LabelSelector& selector, const Item& item) {
    const model::Requirement* rarest = nullptr;
    std::size_t fewest = 0;
    for (const model::Requirement& requirement : selector.requirements) {
      if (requirement.op != model::Operator::In) continue;
      std::size_t others = 0;
      for (const Symbol& value : requirement.values) {
        if (const auto at = items_.find(LabelView{ns, requirement.key, value}); at != items_.end())
          others += at->second.size();
      }
      if (rarest == nullptr || others < fewest) {
        rarest = &requirement;
        fewest = others;
      }
    }
    if (rarest == nullptr) {
      has_unlabelled_ = true;
      return file({ns, {}, {}}, item);
    }
    for (const Symbol& value : rarest->values) file({ns, rarest->key, value}, item);
  }

  void remove(const Symbol& ns, const LabelSelector& selector, const Item& item) {
    if (has_unlabelled_) unfile({ns, none_, none_}, item);
    for (const model::Requirement& requirement : selector.requirements) {
      for (const Symbol& value : requirement.values) unfile({ns, requirement.key, value}, item);
    }
  }

  // Visits each item at most once. The caller tests its whole selector.
  template <class Visit>
  void for_each_candidate(const Symbol& ns, const Labels& labels, Visit visit) const {
    if (items_.empty()) return;
    const auto visit_all = [&](const LabelView& label) {
      const auto at = items_.find(label);
      if (at != items_.end()) std::ranges::for_each(at->second, visit);
    };
    if (has_unlabelled_) visit_all({ns, none_, none_});
    for (const model::Label& label : labels) {
      if (!label.key.empty()) visit_all({ns, label.key, label.value});
    }
  }

 private:
  struct LabelView {
    const Symbol& ns;
    const Symbol& key;
    const Symbol& value;
  };
  struct Label {
    operator LabelView() const { return {ns, key, value}; }
    Symbol ns;
    Symbol key;
    Symbol value;
  };
  struct ByLabel {
    using is_transparent = void;
    std::size_t operator()(const LabelView& one) const {
      return one.ns.hash() + one.key.hash() * 3 + one.value.hash() * 5;
    }
    bool operator()(const LabelView& a, const LabelView& b) const {
      return a.value == b.value && a.ns == b.ns && a.key == b.key;
    }
  };

  void file(Label label, const Item& item) {
    auto& items = items_[std::move(label)];
    if (items.empty() || items.back() != item) items.push_back(item);  // A value may be listed twice.
  }
  void unfile(const LabelView& label, const Item& item) {
    const auto at = items_.find(label);
    if (at == items_.end()) return;
    at->second.erase(std::remove(at->second.begin(), at->second.end(), item), at->second.end());
    if (at->second.empty()) items_.erase(at);
  }

  absl::flat_hash_map<Label, absl::InlinedVector<Item, 2>, ByLabel, ByLabel> items_;
  bool has_unlabelled_ = false;
  Symbol none_;
};

}  // namespace stowage::engine
