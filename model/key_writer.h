#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "model/pod.h"

namespace stowage::model {

// Spells values as bytes, such that equal bytes mean equal values. Cache keys are made of these.
class KeyWriter {
 public:
  std::string_view bytes() const { return {buffer_.data(), size_}; }
  std::size_t size() const { return size_; }
  void clear() { size_ = 0; }
  void truncate(std::size_t size) { size_ = size; }

  template <class... Values>
  void write(const Values&... values) {
    (put(values), ...);
  }
  // Overwrites four bytes that were written before, for a length that is known only later.
  void patch(std::size_t offset, std::uint32_t value) { std::memcpy(&buffer_[offset], &value, sizeof value); }

 private:
  void append(const void* data, std::size_t size) {
    if (size_ + size > buffer_.size()) [[unlikely]] {
      grow(size);
    }
    std::memcpy(buffer_.data() + size_, data, size);
    size_ += size;
  }
  void grow(std::size_t size);

  template <class T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  void put(T value) {
    append(&value, sizeof value);
  }
  void put(std::string_view text) {
    put(static_cast<std::uint32_t>(text.size()));
    if (!text.empty()) append(text.data(), text.size());
  }
  void put(const Symbol& symbol) {
    put(symbol.high_);
    if (symbol.is_shared()) {
      put(symbol.view());
    } else {
      put(symbol.low_);
    }
  }
  template <class T>
  void put(const std::vector<T>& list) {
    put(static_cast<std::uint32_t>(list.size()));
    for (const T& item : list) put(item);
  }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  void put(const Quantity& amount) { append(&amount, sizeof amount); }
  void put(const Resource& resource) { write(resource.name, resource.amount); }
  void put(const Label& label) { write(label.key, label.value); }
  void put(const Requirement& requirement) { write(requirement.key, requirement.op, requirement.values); }
  void put(const LabelSelector& selector) { put(selector.requirements); }
  void put(const Toleration& item) { write(item.key, item.value, item.exists, item.effect); }
  void put(const ContainerPort& port) { write(port.host_port, port.protocol, port.host_ip); }
  void put(const NodeSelectorTerm& term) { write(term.match_expressions, term.match_fields); }
  void put(const NodeSelector& selector) { put(selector.terms); }
  void put(const PreferredSchedulingTerm& term) { write(term.weight, term.preference); }
  void put(const PodAffinityTerm& term) {
    write(term.label_selector, term.namespaces, term.namespace_selector, term.topology_key, term.weight);
  }

  std::vector<char> buffer_;
  std::size_t size_ = 0;
};

}  // namespace stowage::model
