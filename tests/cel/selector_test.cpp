// tests/recorded/selectors.json has kube-scheduler's own verdicts on many more expressions.
#include "cel/selector.h"

#include <doctest/doctest.h>

#include <string>

namespace stowage::cel {
namespace {

const Device kGpu{"gpu.example.com",
                  false,
                  {{"gpu.example.com", "index", Device::Type::integer, "3"},
                   {"gpu.example.com", "model", Device::Type::string, "Größe 80"},
                   {"gpu.example.com", "firmware", Device::Type::version, "2.1.0-rc.2"},
                   {"example.com", "linked", Device::Type::boolean, "true"},
                   {"gpu.example.com", "memory", Device::Type::capacity, "1.5Gi"}}};

// In an expression, @ stands for the attributes of the device's own domain.
std::string outcome(std::string expression) {
  for (std::size_t at = 0; (at = expression.find('@')) != std::string::npos;)
    expression.replace(at, 1, "device.attributes['gpu.example.com']");
  const Selector selector(expression);
  if (selector.refusal()) return "refused: " + *selector.refusal();
  const Verdict verdict = selector.evaluate(kGpu);
  constexpr const char* kWords[] = {"false", "true", "error: ", "unknown: "};
  return kWords[static_cast<int>(verdict.answer)] + verdict.text;
}

std::string repeated(const std::string& text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST_CASE("an error is a value, which only the logical operators absorb") {
  CHECK(outcome("@.absent == 1") == "error: no such key: absent");
  CHECK(outcome("@.absent == 1 || true") == "true");
  CHECK(outcome("@.absent == 1 && false") == "false");
  CHECK(outcome("true && @.first == 1 && @.second == 1") == "error: no such key: first");
  CHECK(outcome("['absent', 'index'].exists(id, @[id] == 3)") == "true");
  CHECK(outcome("['absent', 'index'].exists_one(id, @[id] == 3)") == "error: no such key: absent");
  CHECK(outcome("cel.bind(unused, @.absent, true)") == "true");
}

TEST_CASE("a capacity is seen in the spelling that the API server stores") {
  CHECK(outcome("quantity('1.5Gi').isInteger()") == "false");
  CHECK(outcome("device.capacity['gpu.example.com'].memory.asInteger() == 1610612736") == "true");
}

TEST_CASE("a refusal gives the line and the column") {
  CHECK(outcome("true &&\n  driver == 'a'") == "refused: 2:3: undeclared reference to 'driver'");
  CHECK(outcome("device.driver ==") == "refused: 1:17: syntax error: the expression ends too soon");
  CHECK(outcome("device.driver") == "refused: it must evaluate to bool, not string");
  CHECK(outcome(repeated(" ", 10240) + "true") == "refused: it is longer than 10 KiB");
  CHECK(outcome("'\xff' == ''") == "refused: it is not UTF-8");
  CHECK(Selector("device.allowMultipleAllocations", {.has_consumable_capacity = false}).refusal());
  CHECK_FALSE(Selector("device.allowMultipleAllocations").refusal());
}

TEST_CASE("what is not modelled is unknown once it is reached, and nothing absorbs that") {
  CHECK(outcome("isIP(@.model)") == "unknown: uses isIP()");
  CHECK(outcome("isIP(@.model) || true") == "unknown: uses isIP()");
  CHECK(outcome("false && isIP(@.model)") == "false");
  CHECK(outcome("cidr('10.0.0.0/8').containsIP('10.0.0.1')") == "unknown: uses containsIP()");
  CHECK(outcome("duration('1s') < duration('1m')") == "unknown: uses duration()");
}

TEST_CASE("steps, depth and memory are bounded") {
  const std::string ten = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]";
  CHECK(outcome(repeated(ten + ".all(n, ", 3) + "true" + repeated(")", 3)) == "true");
  CHECK(
      outcome(repeated(ten + ".all(n, ", 9) + "true" + repeated(")", 9)).starts_with("unknown: takes too "));
  CHECK(outcome("cel.bind(s, 'ab', " + repeated("cel.bind(s, s + s, ", 40) + "s == ''" + repeated(")", 41))
            .starts_with("unknown: takes too "));
  CHECK(outcome("cel.bind(s, '" + repeated("a", 5000) + "', s.replace('', s) == '')") ==
        "unknown: takes too much memory");
  // The two sides are 2^40 numbers each, though they share nearly all their memory.
  CHECK(outcome("cel.bind(l, dyn(1), " + repeated("cel.bind(l, dyn([l, l]), ", 40) + "l == l" +
                repeated(")", 41)) == "unknown: takes too many steps");
  CHECK(outcome("cel.bind(m, 1, " + repeated("cel.bind(m, {m: m}, ", 40) + "m == m" + repeated(")", 41)) ==
        "unknown: nests lists and maps too deeply");
  CHECK(outcome(repeated("(", 5000) + "true" + repeated(")", 5000)) == "unknown: is nested too deeply");
  CHECK(outcome(repeated("1+", 5000) + "1 > 0") == "unknown: is nested too deeply");
  CHECK(outcome(repeated("false?true:", 900) + "true") == "unknown: is nested too deeply");
  CHECK(outcome(repeated("false||", 1400) + "true") == "true");
}

TEST_CASE("an expression says which ids it reads, unless it can see them all") {
  using Ids = std::optional<std::vector<std::string>>;
  const auto ids = [](const char* expression) { return Selector(expression).ids_read(); };
  CHECK(ids("device.driver == 'a'") == Ids(std::in_place));
  CHECK(ids("device.attributes[device.driver].b == 1 && has(device.capacity.x.a)") ==
        Ids(std::vector<std::string>{"a", "b"}));
  CHECK(ids("cel.bind(g, device.attributes.x, 'c' in g && g[?'d'].hasValue())") ==
        Ids(std::vector<std::string>{"c", "d"}));
  for (const char* expression :
       {"size(device.attributes.x) == 1", "'x' in device.attributes", "device.attributes.x[device.driver]",
        "device.attributes.x.all(id, id != '')", "[device.attributes.x][0].a"}) {
    CAPTURE(expression);
    CHECK(ids(expression) == std::nullopt);
  }
}

}  // namespace
}  // namespace stowage::cel
