#pragma once

#include <doctest/doctest.h>

#include <string>

#include "perf/scheduler_perf/suite.h"

namespace stowage::perf {

// Paths in these tests start from here.
inline constexpr const char* kTestConfiguration = STOWAGE_SOURCE_DIR "/tests/perf/templates/config.yaml";

// doctest::Contains compares only with this type.
inline doctest::String text_of(const std::string& text) { return text.c_str(); }

// Reads a test case with one workload. The three are YAML in flow style, without the outer brackets.
inline Workload read_test_case(const std::string& ops, const std::string& workload = "",
                               const std::string& test_case = "") {
  const std::string text = "- {name: Case, workloadTemplate: [" + ops + "], workloads: [{name: one, " +
                           workload + "}], " + test_case + "}";
  return read_suite(text, kTestConfiguration, Selection("", "")).at(0);
}

}  // namespace stowage::perf
