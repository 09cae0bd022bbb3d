#include "model/object_store.h"

#include <doctest/doctest.h>

#include "model/policy.h"

namespace stowage::model {
namespace {

ObjectRef namespace_named(const Symbol& name) {
  auto object = std::make_shared<Namespace>();
  object->name = name;
  return object;
}

TEST_CASE("the store lists the edits that followed a version") {
  ObjectStore store;
  const ObjectRef first = namespace_named("shop");
  const ObjectRef second = namespace_named("shop");
  store.put(first);
  const std::uint64_t version = store.version(Kind::Namespace);
  CHECK(store.edits_since(Kind::Namespace, version)->empty());

  store.put(second);
  store.set(Kind::Namespace, {{}, "shop"}, nullptr);
  const auto edits = *store.edits_since(Kind::Namespace, version);
  REQUIRE(edits.size() == 2);
  CHECK((edits[0].before == first && edits[0].after == second));
  CHECK((edits[1].before == second && edits[1].after == nullptr));
  CHECK(store.edits_since(Kind::Service, 0)->empty());
}

TEST_CASE("the store forgets old edits, and frees their objects") {
  ObjectStore store;
  const ObjectRef first = namespace_named("shop");
  store.put(first);
  for (int i = 0; i < 1000; ++i) store.put(namespace_named("shop"));
  CHECK_FALSE(store.edits_since(Kind::Namespace, 0).has_value());
  CHECK(store.edits_since(Kind::Namespace, store.version(Kind::Namespace) - 10)->size() == 10);
  CHECK(first.use_count() == 1);
}

}  // namespace
}  // namespace stowage::model
