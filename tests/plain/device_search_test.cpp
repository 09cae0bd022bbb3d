#include <doctest/doctest.h>

#include "plugins/devices/allocator.h"
#include "tests/plain/device_generator.h"
#include "tests/support/builders.h"

namespace stowage::plain {
namespace {

std::string words_for_devices(const model::Allocation& allocation) {
  std::string text = "|";
  for (const model::AllocatedDevice& it : allocation.devices)
    text += " " + it.request.str() + "=" + it.driver.str() + "/" + it.pool.str() + "/" + it.device.str();
  return text;
}

// The sequences of agreement_test.cpp have few devices to a node. These searches are long enough to be
// pruned.
TEST_CASE("a pruned search finds the first solution, or the first error, of trying every order") {
  namespace devices = plugins::devices;
  const NodeRef node = testing::TestNode("n0").zone("zone0").build();
  int long_searches = 0;
  for (const std::uint64_t seed : testing::seeds(600)) {
    CAPTURE(seed);
    testing::Random random(seed);
    DeviceGenerator generator(random);
    model::ObjectStore objects;
    for (const ObjectRef& object : generator.setup({"default"})) objects.put(object);
    for (const char* driver : {"gpu", "nic"}) objects.put(generator.slice(node->name, driver, 7));

    const devices::Inventory inventory(objects, model::default_release());
    devices::SelectorCache selectors(inventory);
    devices::Usage usage(inventory);
    objects.for_each<ResourceClaim>([&](const ResourceClaim& claim) { usage.replace(nullptr, &claim); });
    std::vector<ResourceClaim> claims(random.between(1, 2));
    devices::Requests requests;
    for (ResourceClaim& claim : claims) {
      claim.name = "c";
      claim.spec = generator.claim_spec(8 / static_cast<int>(claims.size()));
      requests.add_claim(claim.spec, objects, selectors);
    }

    std::string expected;
    try {
      for (const model::Allocation& it :
           search_devices(claims, *node, objects).value_or(std::vector<model::Allocation>()))
        expected += words_for_devices(it);
    } catch (const FilterError& error) {
      expected = error.message.substr(error.message.find("plugin: ") + 8);
    }
    const devices::NodeDevices seen = inventory.devices_of(*node);
    const devices::Site site{model::default_release(), inventory, usage, seen, *node};
    const devices::SearchResult result = devices::search(requests, site);
    std::string actual = (result.claim ? "claim c" : "") + result.text;
    for (std::size_t i = 0; i < claims.size() && result.outcome == devices::SearchResult::Outcome::allocated;
         ++i)
      actual += words_for_devices(devices::make_allocation(i, result.choices, site));
    REQUIRE(actual == expected);
    long_searches += result.steps >= 256;
  }
  CHECK(long_searches > 0);
}

}  // namespace
}  // namespace stowage::plain
