#include "kube/json/writer.h"

#include <doctest/doctest.h>

#include <map>
#include <vector>

#include "kube/input/document.h"

namespace stowage::kube {
namespace {

using Format = JsonWriter::Format;

std::string sample_document(Format format) {
  JsonWriter json({.format = format});
  json.add("name", "no").add("count", 0).add("ready", true).add("seconds", 0.25);
  json.add_unless_empty("absent", "").add_list("none", std::vector<int>{});
  json.add_rows("rows", std::vector{1, 2}, [&](int row) { json.add("row", row).add("odd", row % 2 == 1); });
  return json.add_map("labels", std::map<std::string, std::string>{{"a/b", ""}}).str();
}

TEST_CASE("JsonWriter spells one document in each format") {
  const std::string compact = R"({"name":"no","count":0,"ready":true,"seconds":0.25,"none":[],)"
                              R"("rows":[{"row":1,"odd":true},{"row":2,"odd":false}],"labels":{"a/b":""}})";
  CHECK(sample_document(Format::compact) == compact);
  CHECK(
      sample_document(Format::sparse) ==
      R"({"name":"no","ready":true,"seconds":0.25,"rows":[{"row":1,"odd":true},{"row":2}],"labels":{"a/b":""}})");
  CHECK(sample_document(Format::indented).find("  \"rows\": [\n    {\"row\": 1, \"odd\": true},\n") !=
        std::string::npos);
  for (const Format format : {Format::indented, Format::yaml}) {
    CHECK(Document::parse(sample_document(format), "written").root().json() == compact);
  }
}

TEST_CASE("any text stays text in JSON and in YAML") {
  for (const std::string text :
       {"a\"b\\c\n\t\x7f", "010", "null", "- a: #b", "\u00e9\u0085\u2028\ufffe", "\U0001F600"}) {
    for (const Format format : {Format::compact, Format::yaml}) {
      const std::string written = JsonWriter({.format = format}).add(text, text).str();
      CAPTURE(written);
      CHECK(Document::parse(written, "written").root()[text].string() == text);
    }
  }
  CHECK(JsonWriter().add("stray", "a\xff").str() == R"({"stray":"a\ufffd"})");
}

TEST_CASE("a sink gets a long document in pieces") {
  std::vector<std::string> pieces;
  JsonWriter json({.sink = [&](std::string_view piece) { pieces.emplace_back(piece); }});
  json.add_rows("rows", std::vector<int>(20000), [&](int row) { json.add("row", row); }).finish();
  std::string whole;
  for (const std::string& piece : pieces) whole += piece;
  CHECK(pieces.size() > 2);
  CHECK(Document::parse_json(whole, "written").root()["rows"].size() == 20000);
}

}  // namespace
}  // namespace stowage::kube
