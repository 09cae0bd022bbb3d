#include "model/key_writer.h"

namespace stowage::model {

void KeyWriter::grow(std::size_t size) { buffer_.resize(2 * (size_ + size) + 256); }

void KeyWriter::put_shared(const Symbol& symbol) {
  const std::string_view text = symbol.view();
  write(symbol.high_, static_cast<std::uint32_t>(text.size()));
  append(text.data(), text.size());
}

}  // namespace stowage::model
