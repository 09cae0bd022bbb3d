#include "model/symbol.h"

#include <xxhash.h>

#include <algorithm>
#include <new>

namespace stowage::model {
namespace {

// Each is at least one chunk long, so the last chunk can overlap the one before. That saves a call.
bool are_equal_long_texts(std::string_view a, std::string_view b) {
  constexpr std::size_t kChunk = 16;
  if (a.size() != b.size()) return false;
  for (std::size_t offset = 0; offset < a.size(); offset += kChunk) {
    const std::size_t start = std::min(offset, a.size() - kChunk);
    if (std::memcmp(a.data() + start, b.data() + start, kChunk) != 0) return false;
  }
  return true;
}

}  // namespace

Symbol::Symbol(std::string_view text) {
  if (text.size() <= kInlineBytes) {
    std::uint64_t words[2] = {};
    text.copy(reinterpret_cast<char*>(words), text.size());
    low_ = words[0];
    high_ = words[1] | std::uint64_t{text.size()} << kTagShift;
    return;
  }
  auto* header =
      new (::operator new(sizeof(Shared) + text.size())) Shared{1, static_cast<std::uint32_t>(text.size())};
  text.copy(reinterpret_cast<char*>(header + 1), text.size());
  low_ = reinterpret_cast<std::uint64_t>(header);
  high_ = tagged_hash(text);
}

std::uint64_t Symbol::tagged_hash(std::string_view text) noexcept {
  return XXH3_64bits(text.data(), text.size()) | kSharedTag << kTagShift;
}

bool Symbol::has_text_of(const Symbol& other) const noexcept {
  return are_equal_long_texts(view(), other.view());
}

void Symbol::release() noexcept {
  if (shared()->references.fetch_sub(1, std::memory_order_acq_rel) == 1) ::operator delete(shared());
}

Symbol SymbolInterner::intern(std::string_view text) {
  if (text.size() <= Symbol::kInlineBytes) return Symbol(text);
  // The most is enough for the names of a large cluster's nodes and images.
  constexpr std::size_t kMostSlots = 65'536;
  if (recent_.size() < kMostSlots && 2 * misses_ >= recent_.size()) grow();
  const std::uint64_t hash = Symbol::tagged_hash(text);
  Symbol& slot = recent_[hash & (recent_.size() - 1)];
  if (slot.high_ != hash || !are_equal_long_texts(slot.view(), text)) {
    slot = Symbol(text);
    ++misses_;
  }
  return slot;
}

void SymbolInterner::grow() {
  constexpr std::size_t kFirstSlots = 64;
  std::vector<Symbol> larger(std::max(4 * recent_.size(), kFirstSlots));
  for (Symbol& symbol : recent_) {
    const std::size_t slot = symbol.high_ & (larger.size() - 1);
    if (!symbol.empty()) larger[slot] = std::move(symbol);
  }
  recent_ = std::move(larger);
}

}  // namespace stowage::model
