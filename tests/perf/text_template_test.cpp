#include "perf/scheduler_perf/text_template.h"

#include <doctest/doctest.h>

#include "kube/input/error.h"

namespace stowage::perf {
namespace {

TEST_CASE("a template expands as Go's would") {
  const std::pair<const char*, const char*> rows[] = {
      {"", ""},
      {"a: {b: 1}}", "a: {b: 1}}"},
      {"pod-{{.Index}}-of-{{ .Count }}", "pod-14-of-100"},
      {"8{{ mod .Index 12 }}", "82"},
      {"{{div 30000 .Count}}Mi", "300Mi"},
      {"{{ div -7 2 }} {{ mod -7 2 }}", "-3 -1"},
      {"{{ div -9223372036854775808 -1 }}", "-9223372036854775808"},
      {"{{ mod (div .Index 2) 4 }}", "3"},
      {"{{ 4 | mod .Index | printf \"%03d\" }}", "002"},
      {"{{ printf \"%s}}%3v%%%04d\" `a` true -5 }}", "a}}true%-005"},
      {"a \n{{- .Index -}} \n b {{-3}}", "a14b -3"},
      {"a{{/* }} \" */}}b {{- /* c */ -}} d", "abd"},
      {"{{if lt .Index 10}}a{{else if eq .Index 13 14}}b{{else}}c{{end}}.", "b."},
      {"{{if .Index}}{{if not .Count}}a{{else}}b{{end}}c{{end}}", "bc"},
      {"{{if gt .Index 14}}a{{end}}{{if ge .Index 14}}b{{end}}", "b"},
      {"{{ or 0 .Index (div 1 0) }} {{ and .Count 0 (div 1 0) }}", "14 0"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.first);
    CHECK(TextTemplate(row.first, "t.yaml").expand(14, 100) == row.second);
  }
}

TEST_CASE("a mistake in a template names its line") {
  const std::pair<std::string, const char*> rows[] = {
      {"{{ .Index", "is not closed"},
      {"{{ }}", "a value is missing"},
      {"{{ .Name }}", "\".Name\" is not supported"},
      {"{{ range 3 }}{{ end }}", "\"range\" is not supported"},
      {"{{ 010 }}", "\"010\" is not supported"},
      {"{{ div 1 }}", "wrong number of arguments for div"},
      {"{{ div 1 (mod .Index 2) }}", "division by zero"},
      {"{{ div \"4\" 2 }}", "div takes integers"},
      {"{{ eq 1 \"1\" }}", "of one type"},
      {"{{ 1 2 }}", "unexpected"},
      {"{{ 1 | 2 }}", "a function must follow"},
      {"{{ (1 }}", "is not closed"},
      {"{{ printf \"%d\" }}", "too few values"},
      {"{{ printf \"%999999999d\" 1 }}", "printf has"},
      {"{{ if 1 }}", "has no end"},
      {"{{ else }}", "has no if"},
      {"{{ if 1 }}{{ else }}{{ else }}{{ end }}", "has no if"},
      {"{{ end }}", "has no if"},
      {"{{" + std::string(10'000, '(') + "}}", "nested too deeply"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.first);
    const auto expand = [&] { return TextTemplate("a: 1\n" + row.first, "t.yaml").expand(0, 1); };
    CHECK_THROWS_WITH_AS(expand(), doctest::Contains("t.yaml:2: "), kube::InputError);
    CHECK_THROWS_WITH(expand(), doctest::Contains(row.second));
  }
}

TEST_CASE("a template knows whether its objects differ") {
  CHECK_FALSE(TextTemplate("{{ div 10 .Count }}", "").reads_index());
  CHECK(TextTemplate("{{ if mod (div .Index 2) 2 }}a{{ end }}", "").reads_index());
}

}  // namespace
}  // namespace stowage::perf
