#include "model/key_writer.h"

#include <doctest/doctest.h>

#include <string>

namespace stowage::model {

TEST_CASE("a key holds the whole text of each long symbol, however often it has had to grow") {
  KeyWriter key;
  std::string text = "fifteen letters";
  for (int more = 0; more < 80; ++more) {
    const std::string before(key.bytes());
    text += static_cast<char>('0' + more);
    key.write(Symbol(text));
    CHECK(key.bytes().starts_with(before));
    CHECK(key.bytes().ends_with(text));
  }
}

}  // namespace stowage::model
