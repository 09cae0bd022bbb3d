#include "kube/input/json_parser.h"

#include <simdjson.h>
#include <utf8.h>

#include <iterator>
#include <new>

#include "kube/input/causes.h"
#include "kube/input/json_kernels.h"
#include "kube/input/limits.h"
#include "kube/input/yaml_splitter.h"

namespace stowage::kube {

static_assert(kJsonPadding >= simdjson::SIMDJSON_PADDING);

struct JsonParser::State {
  simdjson::dom::parser parser;
  Tape tape;
  Batch rewritten;

  simdjson::error_code try_parse(std::string_view text) {
    tape.text = text;
    const simdjson::error_code error = parser.parse(text.data(), text.size(), false).error();
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    if (error == simdjson::DEPTH_ERROR) throw InputError(origin(), std::string(cause::kTooDeep));
    tape.words = parser.doc.tape.get();
    tape.strings = parser.doc.string_buf.get();
    return error;
  }

  simdjson::error_code try_repaired() {
    rewritten.text.clear();
    utf8::replace_invalid(tape.text.begin(), tape.text.end(), std::back_inserter(rewritten.text), '?');
    const std::size_t size = rewritten.text.size();
    rewritten.text.append(kJsonPadding, ' ');
    return try_parse({rewritten.text.data(), size});
  }

  // If the text is not YAML either, this names the line, which simdjson cannot.
  simdjson::error_code try_as_yaml() {
    const std::unique_ptr<Source> nothing_more = open_bytes({}, std::string(tape.file));
    ListTracker no_lists(false);
    rewritten.pieces.clear();
    YamlSplitter(std::string(tape.text), *nothing_more, tape.first_line, no_lists).fill(rewritten);
    if (rewritten.pieces.size() != 1) return simdjson::TAPE_ERROR;
    return try_parse(rewritten.text_of(rewritten.pieces[0]));
  }

  Value result(simdjson::error_code error) const {
    if (error == simdjson::SUCCESS) return Value(tape);
    throw InputError(origin(), std::string("this is not valid JSON: ") + simdjson::error_message(error));
  }

  Origin origin() const { return {std::string(tape.file), tape.first_line}; }
};

JsonParser::JsonParser() : state_(std::make_unique<State>()) {
  constexpr std::size_t kFirstCapacity = 64;
  if (state_->parser.allocate(kFirstCapacity, kMaxNesting + 1) != simdjson::SUCCESS) throw std::bad_alloc();
}

JsonParser::~JsonParser() = default;

Value JsonParser::parse_strictly(std::string_view text, std::string_view file, std::uint64_t first_line) {
  state_->tape = {.file = file, .first_line = first_line};
  return state_->result(state_->try_parse(text));
}

Value JsonParser::parse(std::string_view text, std::string_view file, std::uint64_t first_line) {
  state_->tape = {.file = file, .first_line = first_line};
  simdjson::error_code error = state_->try_parse(text);
  if (error == simdjson::UTF8_ERROR) error = state_->try_repaired();
  if (error != simdjson::SUCCESS) error = state_->try_as_yaml();
  return state_->result(error);
}

}  // namespace stowage::kube
