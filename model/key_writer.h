#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "model/pod.h"

namespace stowage::model {

// Serialises values, such that equal bytes mean equal values. Cache keys are made of these.
class KeyWriter {
 public:
  KeyWriter() = default;
  KeyWriter(KeyWriter&& other) noexcept
      : buffer_(std::move(other.buffer_)),
        next_(std::exchange(other.next_, nullptr)),
        end_(std::exchange(other.end_, nullptr)) {}

  std::string_view bytes() const { return {buffer_.get(), size()}; }
  std::size_t size() const { return next_ - buffer_.get(); }
  void clear() { next_ = buffer_.get(); }
  void truncate(std::size_t size) { next_ = buffer_.get() + size; }

  template <class... Values>
  [[gnu::always_inline]] void write(const Values&... values) {
    if constexpr ((kIsPlain<Values> && ...)) {
      char* at = extend((sizeof(Values) + ...));
      ((std::memcpy(at, &values, sizeof values), at += sizeof values), ...);
    } else {
      (put(values), ...);
    }
  }

 private:
  template <class T>
  static constexpr bool kIsPlain = std::is_integral_v<T> || std::is_enum_v<T>;

  [[gnu::always_inline]] char* extend(std::size_t size) {
    if (static_cast<std::size_t>(end_ - next_) < size) [[unlikely]] {
      grow(size);
    }
    return std::exchange(next_, next_ + size);
  }
  void append(const void* data, std::size_t size) { std::memcpy(extend(size), data, size); }
  void grow(std::size_t size);

  template <class T>
    requires kIsPlain<T>
  [[gnu::always_inline]] void put(T value) {
    std::memcpy(extend(sizeof value), &value, sizeof value);
  }
  void put(std::string_view text) {
    put(static_cast<std::uint32_t>(text.size()));
    if (!text.empty()) append(text.data(), text.size());
  }
  [[gnu::always_inline]] void put(const Symbol& symbol) {
    if (symbol.is_shared()) {
      put_shared(symbol);
    } else {
      write(symbol.high_, symbol.low_);
    }
  }
  void put_shared(const Symbol& symbol);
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
  void put(const Toleration& item) { write(item.key, item.value, item.exists, item.effect, item.comparison); }
  void put(const ContainerPort& port) { write(port.host_port, port.protocol, port.host_ip); }
  void put(const NodeSelectorTerm& term) { write(term.match_expressions, term.match_fields); }
  void put(const NodeSelector& selector) { put(selector.terms); }
  void put(const PreferredSchedulingTerm& term) { write(term.weight, term.preference); }
  void put(const PodAffinityTerm& term) {
    write(term.label_selector, term.namespaces, term.namespace_selector, term.topology_key, term.weight);
  }

  std::unique_ptr<char[]> buffer_;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

}  // namespace stowage::model
