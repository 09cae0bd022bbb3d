#include "frontends/cli/commands/piped_inputs.h"

#include <filesystem>
#include <memory>
#include <vector>

#include "kube/input/limits.h"
#include "kube/input/source.h"

namespace stowage::cli {

bool PipedInputs::make_rereadable(Input& input) {
  std::error_code reported_by_the_reader;
  if (input.bytes || (input.path != "-" && !std::filesystem::is_other(input.path, reported_by_the_reader)))
    return true;

  // Read as text, so that the limit on the input's size holds here too.
  kube::ByteBudget budget{.limit = kube::Limits().bytes};
  const std::unique_ptr<kube::Source> source = kube::open_text(kube::open_file(input.path), budget);
  std::string& content = contents_.emplace_back();
  std::vector<char> block(std::size_t{1} << 16);
  while (const std::size_t size = source->read(block.data(), block.size()))
    content.append(block.data(), size);
  input.path = source->name();
  input.bytes = content;
  return content.find_first_not_of(" \t\r\n") != std::string::npos;
}

}  // namespace stowage::cli
