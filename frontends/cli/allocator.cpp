#include "frontends/cli/allocator.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <new>

#include "frontends/cli/arguments/command.h"

#ifdef STOWAGE_MIMALLOC

#include <mimalloc.h>

namespace {

// Placing is bound by memory latency, much of which is page walks.
void ask_for_huge_pages(int /*argc*/, char** /*argv*/, char** /*environment*/) {
  // Defaults, so that MIMALLOC_LARGE_OS_PAGES=0 still has the last word.
  mi_option_set_default(mi_option_large_os_pages, 1);
  mi_option_set_default(mi_option_eager_commit_delay, 0);
}

// By the time main() runs, the shared libraries' initialisers have made the first 32 MiB of the heap.
[[gnu::section(".preinit_array"), gnu::used]] const auto kBeforeAnyAllocation = &ask_for_huge_pages;

}  // namespace

#endif

namespace stowage::cli {

void exit_out_of_memory() {
  static std::mutex first_thread_only;
  first_thread_only.lock();
  std::fputs("error: out of memory\n", stderr);
  std::_Exit(static_cast<int>(ExitCode::bad_input));
}

void exit_when_out_of_memory() {
  std::set_new_handler(exit_out_of_memory);
#ifdef STOWAGE_MIMALLOC
  // mimalloc's operator new neither calls that handler nor throws: it aborts.
  const auto on_error = [](int error, void* /*argument*/) {
    if (error == ENOMEM) exit_out_of_memory();
  };
  mi_register_error(on_error, nullptr);
#endif
}

}  // namespace stowage::cli
