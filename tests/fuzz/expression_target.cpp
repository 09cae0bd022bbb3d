#include <algorithm>

#include "cel/selector.h"
#include "tests/fuzz/targets.h"

namespace stowage::fuzz {

void expressions(std::string_view bytes) {
  using Type = cel::Device::Type;
  const cel::Device device{"gpu",
                           false,
                           {{"gpu", "index", Type::integer, "3"},
                            {"gpu", "name", Type::string, "größe 80"},
                            {"gpu", "version", Type::version, "1.2.3-rc.1"},
                            {"other", "linked", Type::boolean, "true"},
                            {"gpu", "memory", Type::capacity, "1.5Gi"}}};
  const cel::Selector selector(bytes);
  const cel::Verdict verdict = selector.evaluate(device);
  expect(!selector.refusal() || verdict.answer == cel::Verdict::Answer::unknown,
         "a refused expression has no verdict");
  if (!selector.ids_read() || verdict.answer == cel::Verdict::Answer::unknown) return;
  cel::Device reduced = device;
  std::erase_if(reduced.entries, [&](const cel::Device::Entry& entry) {
    return std::find(selector.ids_read()->begin(), selector.ids_read()->end(), entry.id) ==
           selector.ids_read()->end();
  });
  expect(selector.evaluate(reduced) == verdict,
         "a verdict depends only on the ids that the expression reads");
}

}  // namespace stowage::fuzz
