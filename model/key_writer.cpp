#include "model/key_writer.h"

namespace stowage::model {

void KeyWriter::grow(std::size_t size) { buffer_.resize(2 * (size_ + size) + 256); }

}  // namespace stowage::model
