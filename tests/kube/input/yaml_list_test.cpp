#include <doctest/doctest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "kube/input/block_yaml.h"
#include "kube/input/document.h"
#include "kube/input/json_kernels.h"
#include "kube/input/json_parser.h"
#include "kube/input/splitter.h"
#include "tests/kube/decode/reading.h"
#include "tests/support/seeds.h"

namespace stowage::kube {
namespace {

// Writes YAML in and around the style that convert_block_item() takes.
class BlockYamlGenerator {
 public:
  explicit BlockYamlGenerator(std::uint64_t seed) : random_(seed) {}

  std::string item(int column) { return spaces(column) + "- " + mapping(column + 2, 3); }

  // Inserts, drops or replaces a character.
  void damage(std::string& text) {
    const auto at = static_cast<std::size_t>(random_.between(0, static_cast<int>(text.size()) - 1));
    text.replace(at, random_.between(0, 1),
                 random_.pick({"",   " ",    "\n",  "\n\n", ": ", "- ", " #", "#",        "'",       "\"",
                               "\t", "\r\n", "&a ", "*a",   "[",  "\\", "|",  "\xc3\xa9", "\n---\n", "\n "}));
  }

 private:
  static std::string spaces(int count) { return std::string(static_cast<std::size_t>(count), ' '); }

  // The first key is not indented, as it may follow a dash.
  std::string mapping(int column, int depth) {
    std::string text;
    for (int members = random_.between(1, 3); members > 0; --members) {
      text += text.empty() ? "" : spaces(column);
      text += random_.pick({"name", "a/b.c", "f:spec", R"(k:{"a":1})", ".", "two words", "-x", "a#b", "key"});
      const int form = depth == 0 ? 0 : random_.between(0, 4);
      if (form <= 1) text += ": " + scalar(column);
      if (form == 2) text += ":\n" + spaces(column + 2) + mapping(column + 2, depth - 1);
      if (form == 3) text += ":\n" + sequence(column + random_.pick({0, 0, 2}), depth - 1);
      if (form == 4) text += ":\n";
    }
    return text;
  }

  std::string sequence(int column, int depth) {
    std::string text;
    for (int items = random_.between(1, 3); items > 0; --items) {
      text += spaces(column) + "- " + (random_.percent(50) ? scalar(column) : mapping(column + 2, depth));
    }
    return text;
  }

  std::string scalar(int column) {
    std::string text;
    const std::string_view pattern = random_.pick({"web",
                                                   "100m",
                                                   "010",
                                                   "1e3",
                                                   "-5",
                                                   "no",
                                                   "null",
                                                   "~",
                                                   "--flag=a:b",
                                                   "a\"b\\c",
                                                   "{}",
                                                   "[]",
                                                   "http://x/#y",
                                                   "\"\"",
                                                   R"("a: \"b\" #c\n")",
                                                   "''",
                                                   "'it''s: #1'",
                                                   "one\ntwo - three\n- four",
                                                   "'one\n''two'': #3'",
                                                   "|\nfirst\n\n  second: #x\n\n",
                                                   "|-\n{\"a\":1}",
                                                   "a\\'b:,"});
    for (const char c : pattern) text += c == '\n' ? '\n' + spaces(column + 2) : std::string(1, c);
    return text + '\n';
  }

  testing::Random random_;
};

// Each value with its line.
void describe_with_lines(Value value, std::string& text) {
  text += std::to_string(value.origin().line) + ':';
  if (value.is_object()) {
    for (const auto [key, member] : value.members()) describe_with_lines(member, text.append(key) += '=');
  } else if (value.is_array()) {
    for (const Value item : value.items()) describe_with_lines(item, text);
  } else {
    text += value.json();
  }
  text += value.is_array() ? ']' : ';';
}

std::string describe_pieces(const Batch& batch) {
  std::string text;
  JsonParser parser;
  for (const Piece& piece : batch.pieces)
    describe_with_lines(parser.parse(batch.text_of(piece), "in", piece.line), text);
  return text;
}

// The items of the stream, or "refused".
std::string split_yaml(const std::string& text) {
  const parallel::Workers workers(1);
  const std::unique_ptr<Source> source = open_bytes(text, "in");
  Splitter splitter(*source, Splitter::Lists::split);
  std::string items;
  try {
    do {
      for (Batch batch; splitter.next(batch);) items += describe_pieces(batch);
    } while (splitter.convert_more(workers));
  } catch (const InputError& error) {
    return "refused at line " + std::to_string(error.origin().line);
  }
  return items;
}

TEST_CASE("a YAML list reads the same in pieces as through libyaml alone") {
  for (const std::uint64_t seed : testing::seeds(600)) {
    CAPTURE(seed);
    BlockYamlGenerator generator(seed);
    const int column = seed % 3 == 0 ? 2 : 0;
    std::string items;
    for (int i = 0; i < 3; ++i) {
      const std::string item = generator.item(column);
      std::string json;
      CAPTURE(item);
      CHECK(convert_block_item(item, json).has_value());
      items += item;
    }
    for (std::uint64_t i = 0; i < seed % 4; ++i) generator.damage(items);
    items += "kind: List\n";
    CAPTURE(items);
    // The comment keeps the list from being cut by its lines.
    CHECK(split_yaml("apiVersion: v1\nitems:\n" + items) ==
          split_yaml("apiVersion: v1\nitems: # whole\n" + items));
  }
}

std::string node_item(int number, const std::string& more_metadata = "") {
  return "- apiVersion: v1\n  kind: Node\n  metadata:\n    name: n" + std::to_string(number) + '\n' +
         more_metadata + "    uid: " + std::string(2000, 'u') + '\n';
}

TEST_SUITE("concurrent") {
  TEST_CASE("a long YAML list keeps its order and its lines, whatever interrupts it") {
    constexpr int kNodes = 900;
    const std::pair<std::string, std::string> interruptions[] = {
        {"nothing", node_item(500)},
        {"a comment and flow style", node_item(500, "    # here\n    labels: {a: b}\n")},
        {"a dash inside quotes", node_item(500, "    annotations: {a: 'b\n- c'}\n")},
        {"an anchor", node_item(500, "    labels: &shared {a: b}\n")},
        {"an appended list",
         "kind: List\nmetadata:\n  resourceVersion: \"\"\napiVersion: v1\nitems:\n" + node_item(500)},
        {"another document", "kind: List\n---\napiVersion: v1\nitems:\n" + node_item(500)}};
    for (const auto& [name, item] : interruptions) {
      std::string text = "apiVersion: v1\nitems:\n";
      for (int i = 0; i + 1 < kNodes; ++i) text += i == 500 ? item : node_item(i);
      const auto last_line = std::ranges::count(text, '\n') + 1;
      text += node_item(kNodes - 1, name == "an anchor" ? "    labels: *shared\n" : "") + "kind: List\n";

      const testing::Reading reading(text, {}, 3);
      INFO(reading.error, item);
      REQUIRE(reading.manifest.entries.size() == kNodes);
      CHECK(reading.manifest.entries.back().line == last_line);
      int in_order = 0;
      while (in_order < kNodes &&
             reading.at<model::Node>(in_order).name.str() == "n" + std::to_string(in_order))
        ++in_order;
      CHECK(in_order == kNodes);
    }
  }
}

TEST_CASE("YAML that kubectl accepts and libyaml does not") {
  const std::pair<std::string, std::string> cases[] = {
      {R"(a: "echo \'hi\'")", R"({"a":"echo 'hi'"})"},
      {R"(a: ["\\'", 'b\', c\'d])", R"({"a":["\\'","b\\","c\\'d"]})"},
      {"a: |\n  \\' [b:]\n", R"({"a":"\\' [b:]\n"})"},
      {"a: [b:]", R"({"a":["b:"]})"},
      {"a: [b :]", R"({"a":["b :"]})"},
      {"a: [b:, c: d]", R"({"a":["b:",{"c":"d"}]})"},
      {R"(a: {b:, "c":})", R"({"a":{"b:":null,"c":null}})"},
      {"---#first\na: b\n---#last\n", R"({"a":"b"})"},
      {"a: b\xc2\x92s \xe9", R"({"a":"b?s ?"})"},
  };
  for (const auto& [yaml, json] : cases) {
    // Far enough into the file for the text to meet the end of a chunk that is read.
    for (std::size_t padding = 0; padding < (yaml.starts_with('-') ? 1 : 24); ++padding) {
      const std::string comment =
          padding == 0 ? "" : "b: &c\n#" + std::string((48 << 10) - 7 - padding, 'c') + '\n';
      const Document document = Document::parse(comment + yaml, "in");
      CHECK(document.root()["a"].json() == Document::parse_json(json, "in").root()["a"].json());
    }
  }
}

}  // namespace
}  // namespace stowage::kube
