#include "perf/scheduler_perf/text_template.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "kube/input/error.h"
#include "kube/input/limits.h"
#include "perf/scheduler_perf/template_expression.h"

namespace stowage::perf {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

// A template is a flat list of steps, in which `if` and `else` jump, so that nesting needs no recursion.
struct Instruction {
  enum class Action : std::uint8_t { copy, print, jump, jump_unless };
  Action action;
  std::string text;
  Expression expression;
  std::size_t target = 0;
  std::uint64_t line = 0;
};

std::string_view without_leading_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kBlanks), text.size()));
}
std::string_view without_trailing_blanks(std::string_view text) {
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}
bool is_blank(char character) { return kBlanks.find(character) != std::string_view::npos; }

bool take_keyword(std::string_view& action, std::string_view keyword) {
  if (action.substr(0, action.find_first_of(" \t\r\n(")) != keyword) return false;
  action = without_leading_blanks(action.substr(keyword.size()));
  return true;
}

// The position of the }} that closes the action at the start of `text`. Strings and comments may hold one.
std::size_t end_of_action(std::string_view text) {
  std::string_view closing;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (closing.empty()) {
      if (rest.starts_with("}}")) return at;
      if (rest.starts_with("/*")) closing = "*/";
      if (rest.front() == '"' || rest.front() == '`') closing = rest.substr(0, 1);
    } else if (rest.starts_with(closing)) {
      closing = {};
    } else if (closing == "\"" && rest.front() == '\\') {
      ++at;
    }
  }
  throw ExpressionError("a {{ is not closed");
}

class TemplateCompiler {
 public:
  explicit TemplateCompiler(std::string_view text) : rest_(text) {}
  std::uint64_t line() const { return line_; }

  std::vector<Instruction> compile() {
    while (copy_text()) {
      const std::size_t end = end_of_action(rest_);
      std::string_view action = rest_.substr(0, end);
      const bool trims = action.size() >= 2 && action.ends_with('-') && is_blank(action[end - 2]);
      if (trims) action.remove_suffix(1);
      add_action(without_trailing_blanks(without_leading_blanks(action)));
      advance(end + 2);
      if (trims) advance(rest_.size() - without_leading_blanks(rest_).size());
    }
    if (!open_.empty()) throw ExpressionError("an if has no end");
    return std::move(code_);
  }

 private:
  struct OpenIf {
    std::optional<std::size_t> condition;  // None after the last `else`.
    std::vector<std::size_t> jumps_to_end;
  };

  // Takes the text up to and including the next {{. False if there is none.
  bool copy_text() {
    const std::size_t start = rest_.find("{{");
    const std::string_view text = rest_.substr(0, start);
    const std::string_view after = rest_.substr(std::min(text.size() + 2, rest_.size()));
    const bool trims = after.size() >= 2 && after[0] == '-' && is_blank(after[1]);
    code_.push_back({Instruction::Action::copy, std::string(trims ? without_trailing_blanks(text) : text)});
    if (start == std::string_view::npos) return false;
    advance(start + (trims ? 3 : 2));
    return true;
  }

  void add_action(std::string_view action) {
    if (action.starts_with("/*") && action.ends_with("*/")) return;
    if (take_keyword(action, "if")) {
      open_.push_back({emit(Instruction::Action::jump_unless, action)});
    } else if (take_keyword(action, "else")) {
      add_else(action);
    } else if (action == "end") {
      add_end();
    } else {
      emit(Instruction::Action::print, action);
    }
  }

  void add_else(std::string_view rest) {
    if (open_.empty() || !open_.back().condition) throw ExpressionError("an else has no if");
    OpenIf& open = open_.back();
    open.jumps_to_end.push_back(code_.size());
    code_.push_back({Instruction::Action::jump});
    code_[*open.condition].target = code_.size();
    open.condition.reset();
    if (take_keyword(rest, "if")) {
      open.condition = emit(Instruction::Action::jump_unless, rest);
    } else if (!rest.empty()) {
      throw ExpressionError("only if may follow else");
    }
  }

  void add_end() {
    if (open_.empty()) throw ExpressionError("an end has no if");
    if (open_.back().condition) code_[*open_.back().condition].target = code_.size();
    for (const std::size_t jump : open_.back().jumps_to_end) code_[jump].target = code_.size();
    open_.pop_back();
  }

  std::size_t emit(Instruction::Action action, std::string_view expression) {
    code_.push_back({.action = action, .expression = Expression::parse(expression), .line = line_});
    return code_.size() - 1;
  }

  void advance(std::size_t bytes) {
    line_ += static_cast<std::uint64_t>(std::ranges::count(rest_.substr(0, bytes), '\n'));
    rest_.remove_prefix(bytes);
  }

  std::string_view rest_;
  std::uint64_t line_ = 1;
  std::vector<Instruction> code_;
  std::vector<OpenIf> open_;
};

}  // namespace

struct TextTemplate::Program {
  std::string file;
  std::vector<Instruction> code;
};

TextTemplate::TextTemplate(std::string_view text, std::string file) {
  TemplateCompiler compiler(text);
  try {
    program_ = std::make_shared<const Program>(Program{file, compiler.compile()});
  } catch (const ExpressionError& error) {
    throw kube::InputError({std::move(file), compiler.line()}, error.what());
  }
}

std::string TextTemplate::expand(std::int64_t index, std::int64_t count) const {
  std::string text;
  for (std::size_t next = 0; next < program_->code.size();) {
    const Instruction& instruction = program_->code[next++];
    try {
      switch (instruction.action) {
        case Instruction::Action::copy:
          text += instruction.text;
          break;
        case Instruction::Action::print:
          text += to_text(instruction.expression.evaluate(index, count));
          break;
        case Instruction::Action::jump:
          next = instruction.target;
          break;
        case Instruction::Action::jump_unless:
          if (!is_true(instruction.expression.evaluate(index, count))) next = instruction.target;
          break;
      }
      if (text.size() > kube::kMaxObjectBytes) throw ExpressionError("the object is larger than 16 MiB");
    } catch (const ExpressionError& error) {
      throw kube::InputError({program_->file, instruction.line}, error.what());
    }
  }
  return text;
}

bool TextTemplate::reads_index() const {
  return std::ranges::any_of(program_->code,
                             [](const Instruction& step) { return step.expression.reads_index(); });
}

}  // namespace stowage::perf
