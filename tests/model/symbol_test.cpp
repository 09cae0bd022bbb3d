#include "model/symbol.h"

#include <doctest/doctest.h>

namespace stowage::model {

TEST_CASE("symbols compare by content at every length, from any interner") {
  SymbolInterner interner;
  for (std::size_t size = 0; size < 40; ++size) {
    CAPTURE(size);
    const std::string text(size, 'a');
    const Symbol own(text);
    const Symbol pooled = interner.intern(text);
    CHECK(own.view() == text);
    CHECK(own.empty() == text.empty());
    CHECK((own == pooled));
    CHECK(own.hash() == pooled.hash());
    CHECK((own != Symbol(text + '\0')));
    CHECK((own < Symbol(text + "\xff")));
  }
}

TEST_CASE("a interner shares long text, which outlives the interner") {
  Symbol kept;
  {
    SymbolInterner interner;
    kept = interner.intern("topology.kubernetes.io/zone");
    CHECK((kept.view().data() == interner.intern("topology.kubernetes.io/zone").view().data()));
  }
  CHECK((kept == "topology.kubernetes.io/zone"));
}

}  // namespace stowage::model
