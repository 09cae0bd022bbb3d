#include "model/symbol.h"

#include <xxhash.h>

#include <new>

namespace stowage::model {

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

bool Symbol::has_text_of(const Symbol& other) const noexcept { return view() == other.view(); }

void Symbol::release() noexcept {
  if (shared()->references.fetch_sub(1, std::memory_order_acq_rel) == 1) ::operator delete(shared());
}

Symbol SymbolInterner::intern(std::string_view text) {
  if (text.size() <= Symbol::kInlineBytes) return Symbol(text);
  constexpr std::size_t kSlots = 4096;
  if (recent_.empty()) recent_.resize(kSlots);
  const std::uint64_t hash = Symbol::tagged_hash(text);
  Symbol& slot = recent_[hash % kSlots];
  if (slot.high_ != hash || slot.view() != text) slot = Symbol(text);
  return slot;
}

}  // namespace stowage::model
