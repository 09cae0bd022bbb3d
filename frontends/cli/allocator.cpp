// Asks mimalloc for huge pages. Placing is bound by memory latency, much of which is page walks.
#ifdef STOWAGE_MIMALLOC

#include <mimalloc.h>

namespace {

void ask_for_huge_pages(int /*argc*/, char** /*argv*/, char** /*environment*/) {
  // Defaults, so that MIMALLOC_LARGE_OS_PAGES=0 still has the last word.
  mi_option_set_default(mi_option_large_os_pages, 1);
  mi_option_set_default(mi_option_eager_commit_delay, 0);
}

// By the time main() runs, the shared libraries' initialisers have made the first 32 MiB of the heap.
[[gnu::section(".preinit_array"), gnu::used]] const auto kBeforeAnyAllocation = &ask_for_huge_pages;

}  // namespace

#endif
