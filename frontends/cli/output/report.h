#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "api/answers/abridged.h"
#include "frontends/cli/output/output.h"
#include "stowage/questions.h"

namespace stowage::cli {

// How much a report lists. A page has room for everything but a row for each pod.
enum class Detail : std::uint8_t { brief, wide, page };

// An answer for people. All its text is plain: the terminal's writer and the page's each escape it.
struct Report {
  struct Text {
    Text(std::string content = {}, Colour content_colour = Colour::none)
        : text(std::move(content)), colour(content_colour) {}
    std::string text;
    Colour colour;
  };
  struct Column {
    std::string title;
    bool numeric = false;
  };
  struct Note {
    Text heading;
    std::vector<std::string> lines;
    std::vector<std::string> pods = {};  // Only a page shows them, folded up.
  };
  // Each part may be empty. A section without rows and notes is left out.
  struct Section {
    std::string title;
    std::vector<Column> columns;
    std::vector<std::vector<Text>> rows;
    std::vector<Note> notes;
    std::string footer;

    bool empty() const { return rows.empty() && notes.empty(); }
  };

  Text verdict;
  std::vector<std::string> summary;
  std::vector<Section> sections;
  std::vector<std::string> advice = {};  // What to do, for the top of a page.
};

void write_text(const Report& report);

struct PageFacts {
  std::string_view command;
  std::string cluster_name;
  std::string date;  // Of the state.
  std::string kubernetes_version;
  const std::vector<std::string>& warnings;
  const Usage& before;
  const Usage* after;  // Null if the question has no one outcome.
};
void write_html(const Report& report, const PageFacts& facts);

// Cuts a section's rows or notes short, in a brief report.
template <class Entry>
void keep_first(std::vector<Entry>& entries, std::string& footer, Detail detail) {
  constexpr std::size_t kMostListed = 20;
  if (detail != Detail::brief || entries.size() <= kMostListed) return;
  footer = fmt::format("And {} more. -o wide lists them.", entries.size() - kMostListed);
  entries.erase(entries.begin() + kMostListed, entries.end());
}

// "1 pod", "2 pods"
std::string counted(std::uint64_t count, std::string_view noun);

using api::abridged;

// kube-scheduler's message with each reason on a line of its own. Any other message stays as it is.
std::vector<std::string> message_lines(std::string_view message);

}  // namespace stowage::cli
