#include "cel/pattern.h"

#include <fmt/core.h>
#include <re2/re2.h>

namespace stowage::cel {
namespace {

const char* go_words_for(RE2::ErrorCode code) {
  // clang-format off
  switch (code) {
    case RE2::ErrorBadEscape: return "invalid escape sequence";
    case RE2::ErrorBadCharClass: return "invalid character class";
    case RE2::ErrorBadCharRange: return "invalid character class range";
    case RE2::ErrorMissingBracket: return "missing closing ]";
    case RE2::ErrorMissingParen: return "missing closing )";
    case RE2::ErrorUnexpectedParen: return "unexpected )";
    case RE2::ErrorTrailingBackslash: return "trailing backslash at end of expression";
    case RE2::ErrorRepeatArgument: return "missing argument to repetition operator";
    case RE2::ErrorRepeatSize: return "invalid repeat count";
    case RE2::ErrorRepeatOp: return "invalid nested repetition operator";
    case RE2::ErrorBadPerlOp: return "invalid or unsupported Perl syntax";
    default: return nullptr;
  }
  // clang-format on
}

}  // namespace

Pattern::Pattern(const std::string& text) {
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(256 << 10);
  compiled_ = std::make_unique<const RE2>(text, options);
  // Only RE2 has \C, and only Go has (?<name>...). Their tables of Unicode classes differ too.
  static const RE2 kOnlyInGo(R"(\(\?<\w|\\[pP]\{)");
  const bool differs = compiled_->ok() ? text.find("\\C") != std::string::npos
                                       : go_words_for(compiled_->error_code()) == nullptr ||
                                             RE2::PartialMatch(text, kOnlyInGo);
  if (differs)
    throw NotModelled("has a regular expression that is too large, or that RE2 and Go read differently");
}

Pattern::~Pattern() = default;

std::optional<std::string> Pattern::fault() const {
  if (compiled_->ok()) return std::nullopt;
  return fmt::format("error parsing regexp: {}: `{}`", go_words_for(compiled_->error_code()),
                     compiled_->error_arg());
}

Value Pattern::matches(const std::string& text, Budget& budget) const {
  if (std::optional<std::string> problem = fault()) return Error{std::move(*problem)};
  constexpr std::size_t kInstructionsPerStep = 16;
  budget.spend_steps(text.size() * compiled_->ProgramSize() / kInstructionsPerStep);
  return RE2::PartialMatch(text, *compiled_);
}

}  // namespace stowage::cel
