#pragma once

#include <atomic>
#include <bit>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parallel/prefetch.h"

namespace stowage::model {

// An immutable string of two words that compares and hashes in constant time.
//
// Text of up to 15 bytes is held inline. Longer text is shared by reference count, and a SymbolInterner
// interns it. Symbols from different interners still compare by content, so no table is global.
class Symbol {
 public:
  Symbol() = default;
  explicit Symbol(std::string_view text);
  Symbol(const char* text) : Symbol(std::string_view(text)) {}  // Implicit, for literals.

  Symbol(const Symbol& other) noexcept : low_(other.low_), high_(other.high_) {
    if (is_shared()) shared()->references.fetch_add(1, std::memory_order_relaxed);
  }
  Symbol(Symbol&& other) noexcept
      : low_(std::exchange(other.low_, 0)), high_(std::exchange(other.high_, 0)) {}
  Symbol& operator=(Symbol other) noexcept {
    std::swap(low_, other.low_);
    std::swap(high_, other.high_);
    return *this;
  }
  ~Symbol() {
    if (is_shared()) release();
  }

  // Short text lives inside the Symbol, so the view ends when the Symbol moves.
  std::string_view view() const noexcept {
    if (is_shared()) return {reinterpret_cast<const char*>(shared() + 1), shared()->size};
    return {reinterpret_cast<const char*>(this), high_ >> kTagShift};
  }
  std::string str() const { return std::string(view()); }
  bool empty() const noexcept { return high_ == 0; }
  void prefetch_text() const noexcept {
    if (is_shared()) parallel::prefetch_line(shared());
  }

  // Depends on the text alone, so it is the same in every run.
  std::uint64_t hash() const noexcept {
    const __uint128_t product =
        __uint128_t{(is_shared() ? 0 : low_) ^ 0x2d358dccaa6c78a5} * (high_ ^ 0x8bb84b93962eacc9);
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  }

  [[gnu::always_inline]] friend bool operator==(const Symbol& a, const Symbol& b) noexcept {
    return a.high_ == b.high_ && (a.low_ == b.low_ || (a.is_shared() && a.has_text_of(b)));
  }
  friend bool operator==(const Symbol& a, std::string_view b) noexcept { return a.view() == b; }
  // Against a short literal, this compiles to two comparisons. `& kInlineBytes` leaves `size` as it is;
  // without it GCC warns that memcmp may read past the Symbol.
  [[gnu::always_inline]] friend bool operator==(const Symbol& a, const char* b) noexcept {
    const std::size_t size = __builtin_strlen(b);
    if (size > kInlineBytes) return a.view() == std::string_view(b, size);
    return a.high_ >> kTagShift == size && __builtin_memcmp(&a, b, size & kInlineBytes) == 0;
  }
  // Bytewise, as Go compares strings.
  friend std::strong_ordering operator<=>(const Symbol& a, const Symbol& b) noexcept {
    if (a.is_shared() || b.is_shared()) {
      return a.low_ == b.low_ && a.high_ == b.high_ ? std::strong_ordering::equal
                                                    : a.view().compare(b.view()) <=> 0;
    }
    // Inline text is padded with zeros and followed by its length, so its bytes order as the text does.
    return a.low_ != b.low_ ? __builtin_bswap64(a.low_) <=> __builtin_bswap64(b.low_)
                            : __builtin_bswap64(a.high_) <=> __builtin_bswap64(b.high_);
  }
  template <class State>
  friend State AbslHashValue(State state, const Symbol& symbol) {
    return State::combine(std::move(state), symbol.hash());
  }

 private:
  friend class KeyWriter;
  friend class SymbolInterner;

  struct Shared {  // The text follows.
    std::atomic<std::uint32_t> references;
    std::uint32_t size;
  };
  static_assert(std::endian::native == std::endian::little);
  static constexpr std::size_t kInlineBytes = 15;
  static constexpr int kTagShift = 56;
  static constexpr std::uint64_t kSharedTag = 0xff;

  static std::uint64_t tagged_hash(std::string_view text) noexcept;
  bool is_shared() const noexcept { return high_ >> kTagShift == kSharedTag; }
  Shared* shared() const noexcept { return reinterpret_cast<Shared*>(low_); }
  bool has_text_of(const Symbol& other) const noexcept;
  void release() noexcept;

  // The last byte is the inline length, or kSharedTag: then low_ is a pointer and high_ a hash.
  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
};

struct SymbolHash {
  std::size_t operator()(const Symbol& symbol) const noexcept { return symbol.hash(); }
};

// Makes repeated text share one allocation. Use one for each thread.
//
// It remembers a bounded number of recent strings, so unique ones such as UIDs cannot fill the memory.
class SymbolInterner {
 public:
  Symbol intern(std::string_view text);

 private:
  void grow();

  std::vector<Symbol> recent_;  // By hash. Its size is a power of 2.
  std::size_t misses_ = 0;
};

}  // namespace stowage::model
