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

TEST_CASE("an interner shares long text, which outlives the interner") {
  Symbol kept;
  {
    SymbolInterner interner;
    kept = interner.intern("topology.kubernetes.io/zone");
    CHECK((kept.view().data() == interner.intern("topology.kubernetes.io/zone").view().data()));
  }
  CHECK((kept == "topology.kubernetes.io/zone"));
}

TEST_CASE("an interner grows to share most of the names of a large cluster") {
  constexpr int kNames = 10'000;
  const auto name = [](int number) { return "ip-10-0-" + std::to_string(number) + ".ec2.internal"; };
  SymbolInterner interner;
  std::vector<Symbol> kept(kNames);
  for (int pass = 0; pass < 2; ++pass) {
    for (int i = 0; i < kNames; ++i) kept[i] = interner.intern(name(i));
  }
  int shared = 0;
  for (int i = 0; i < kNames; ++i) {
    const Symbol again = interner.intern(name(i));
    CHECK(again.str() == name(i));
    shared += again.view().data() == kept[i].view().data() ? 1 : 0;
  }
  CHECK(shared > kNames / 2);
}

}  // namespace stowage::model
