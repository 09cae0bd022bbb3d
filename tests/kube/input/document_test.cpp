#include "kube/input/document.h"

#include <doctest/doctest.h>

#include "kube/input/json_kernels.h"
#include "kube/input/selector.h"
#include "tests/support/seeds.h"

namespace stowage::kube {
namespace {

std::string as_json(std::string_view yaml) { return Document::parse(yaml, "in.yaml").root().json(); }

// The expected values are those that kubectl 1.34 gives.
TEST_CASE("YAML scalars are typed as kubectl types them") {
  CHECK(as_json("[y, n, Yes, oN, On, ~, Null, 'yes', \"\"]") ==
        R"([true,false,true,"oN",true,null,null,"yes",""])");
  CHECK(as_json("[010, 0o10, 08, 0x1F, -0x1f, 0b11, 1_000, +1]") == "[8,8,8,31,-31,3,1000,1]");
  CHECK(as_json("[1e3, 1.0, .5, 1., 1_0.5, -.5e-2, 99999999999999999999]") ==
        "[1000,1,0.5,1,10.5,-0.005,1e+20]");
  CHECK(as_json("[1:30, 2001-01-01, 1e, 0x, 1e999, _1, ._5, <<, =, 500m]") ==
        R"(["1:30","2001-01-01","1e","0x","1e999","_1","._5","<<","=","500m"])");
  CHECK(as_json(R"([!!str 5, !!int "5", !!float 1, !!binary aGk=, ! 5, !other 5])") ==
        R"(["5",5,1,"hi","5","5"])");
  CHECK(as_json("{1: a, 1.50: b, 0x10: c, y: d}") == R"({"1":"a","1.5":"b","16":"c","true":"d"})");
  CHECK(as_json("a: |\n  one\n  \"two\"\n") == R"({"a":"one\n\"two\"\n"})");
}

TEST_CASE("merge keys act where they stand, and of several mappings the first wins") {
  const Document document = Document::parse(R"(
base: &base {a: 1, c: 2}
other: &other {a: 5, d: 6}
before: {a: 9, <<: *base}
after: {<<: [*base, {}, *other], c: 7})",
                                            "in.yaml");
  CHECK(document.root()["before"].json() == R"({"a":1,"c":2})");
  CHECK(document.root()["after"].json() == R"({"d":6,"a":1,"c":7})");
  CHECK_THROWS_WITH(as_json("<<: 5"), "in.yaml:1: `<<` takes a mapping or a list of mappings");
}

TEST_CASE("a value reads absent as null, and names its place when its type is wrong") {
  const Document document = Document::parse("a:\n  b: [1, 2.5,\n    {c: text}]\n", "in.yaml");
  const Value a = document.root()["a"];
  CHECK(a["none"]["deeper"].integer(7) == 7);
  CHECK(a["b"].size() == 3);
  CHECK_THROWS_WITH(a.required("none"), "in.yaml:2: a.none: is required");
  CHECK_THROWS_WITH(a["b"].members(), "in.yaml:2: a.b: must be a mapping, not a list");
  Value last;
  for (const Value item : a["b"].items()) last = item;
  CHECK_THROWS_WITH(last["c"].boolean(), "in.yaml:3: a.b[2].c: must be true or false, not a string");
}

TEST_CASE("a document is one value of any type") {
  CHECK(as_json("# nothing") == "null");
  CHECK(as_json(R"([{"a": 1}])") == R"([{"a":1}])");
  CHECK(as_json(R"({"kind": "List", "items": [{}]})") == R"({"kind":"List","items":[{}]})");
  CHECK(Document::parse_all("a: 1\n---\n---\nb: 2", "in.yaml").size() == 2);
  CHECK_THROWS_WITH(as_json("a: 1\n---\nb: 2"),
                    "in.yaml:3: a second document starts here, but only one is read");
  CHECK_THROWS_AS(Document::parse_json("{a: 1}", "reply"), InputError);
}

TEST_CASE("selectors are read as kubectl reads them") {
  using model::Operator;
  CHECK(parse_selector(" ").requirements.empty());
  CHECK(parse_selector("a=1, b == ,c!=x,d in (p, q),e notin(r),!f,x.io/g,h>3").requirements ==
        std::vector<model::Requirement>{{"a", Operator::In, {"1"}},
                                        {"b", Operator::In, {""}},
                                        {"c", Operator::NotIn, {"x"}},
                                        {"d", Operator::In, {"p", "q"}},
                                        {"e", Operator::NotIn, {"r"}},
                                        {"f", Operator::DoesNotExist},
                                        {"x.io/g", Operator::Exists},
                                        {"h", Operator::Gt, {"3"}}});
  for (const char* text :
       {"a,", "=b", "a=b c", "a in b", "a in (b", "a>b", "!a=b", "a=b=c", "a like (b)", "a=$"}) {
    CAPTURE(std::string(text));
    CHECK_THROWS_AS(parse_selector(text), InputError);
  }
}

JsonExtent measure_bytewise(std::string_view text) {
  JsonExtent extent;
  bool quoted = false;
  bool escaped = false;
  int depth = 0;
  for (const char c : text) {
    ++extent.size;
    if (c == '\n' && quoted) return {JsonExtent::End::line_break_in_string, extent.size, extent.line_breaks};
    extent.line_breaks += c == '\n' ? 1 : 0;
    if (c == '"' && !escaped) quoted = !quoted;
    escaped = c == '\\' && !escaped;
    if (!quoted) depth += c == '{' || c == '[' ? 1 : c == '}' || c == ']' ? -1 : 0;
    if (depth == 0) return {JsonExtent::End::closed, extent.size, extent.line_breaks};
  }
  return extent;
}

TEST_CASE("the vector scan for the end of a container agrees with a plain one") {
  for (const std::uint64_t seed : testing::seeds(2000)) {
    CAPTURE(seed);
    testing::Random random(seed);
    std::string text = "{[[";
    for (int size = random.between(0, 300); size > 0; --size) {
      text += random.percent(1) ? '\n' : random.pick({'{', '}', '[', ']', '"', '\\', '\\', 'a', ' ', ';'});
    }
    const JsonExtent expected = measure_bytewise(text);
    const JsonExtent actual = measure_container((text + std::string(kJsonPadding, '}')).data(), text.size());
    CHECK((actual.end == expected.end && actual.size == expected.size &&
           actual.line_breaks == expected.line_breaks));
  }
}

}  // namespace
}  // namespace stowage::kube
