#pragma once

#include <doctest/doctest.h>
#include <hwy/targets.h>

#include <string>

namespace stowage::testing {

// Runs `test` once for each instruction set that was compiled and that this machine has.
template <class Test>
void on_every_instruction_set(Test test) {
  struct Restore {
    ~Restore() { choose(0); }
    static void choose(std::int64_t target) {
      hwy::SetSupportedTargetsForTest(target);
      hwy::GetChosenTarget().Update(hwy::SupportedTargets());
    }
  } const restore;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    const std::string instruction_set = hwy::TargetName(target);
    CAPTURE(instruction_set);
    Restore::choose(target);
    test();
  }
}

}  // namespace stowage::testing
