#pragma once

namespace stowage::cli {

// Ends the program with a message and exit code 2. It allocates nothing, and any thread may call it.
[[noreturn]] void exit_out_of_memory();
// Has each allocation that fails call that.
void exit_when_out_of_memory();

}  // namespace stowage::cli
