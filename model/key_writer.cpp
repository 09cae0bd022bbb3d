#include "model/key_writer.h"

#include <algorithm>

namespace stowage::model {

void KeyWriter::grow(std::size_t size) {
  const std::string_view old = bytes();
  const std::size_t capacity = 2 * (old.size() + size) + 256;
  auto larger = std::make_unique_for_overwrite<char[]>(capacity);
  next_ = larger.get() + old.copy(larger.get(), old.size());
  end_ = larger.get() + capacity;
  buffer_ = std::move(larger);
}

void KeyWriter::put_shared(const Symbol& symbol) {
  const std::string_view text = symbol.view();
  write(symbol.high_, static_cast<std::uint32_t>(text.size()));
  // Shared text is longer than one chunk, so the last chunk can overlap the one before.
  constexpr std::size_t kChunk = Symbol::kInlineBytes + 1;
  char* at = extend(text.size());
  for (std::size_t offset = 0; offset < text.size(); offset += kChunk) {
    const std::size_t start = std::min(offset, text.size() - kChunk);
    std::memcpy(at + start, text.data() + start, kChunk);
  }
}

}  // namespace stowage::model
