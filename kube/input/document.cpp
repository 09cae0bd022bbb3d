#include "kube/input/document.h"

#include "kube/input/json_kernels.h"
#include "kube/input/json_parser.h"
#include "kube/input/limits.h"
#include "kube/input/splitter.h"

namespace stowage::kube {

struct Document::State {
  std::string padded;
  std::string file;
  JsonParser parser;
  Value root;

  std::string_view text() const { return {padded.data(), padded.size() - kJsonPadding}; }
};

Document::Document(std::string_view json, std::string file) : state_(std::make_unique<State>()) {
  state_->padded.reserve(json.size() + kJsonPadding);
  state_->padded.append(json).append(kJsonPadding, ' ');
  state_->file = std::move(file);
}

Document::Document(Document&&) noexcept = default;
Document& Document::operator=(Document&&) noexcept = default;
Document::~Document() = default;

Value Document::root() const { return state_->root; }

Document Document::parse(std::string_view bytes, std::string file) {
  std::vector<Document> documents = parse_all(bytes, file);
  if (documents.size() > 1) documents[1].root().fail("a second document starts here, but only one is read");
  return documents.empty() ? parse_json("null", std::move(file)) : std::move(documents[0]);
}

std::vector<Document> Document::parse_all(std::string_view bytes, const std::string& file) {
  ByteBudget budget{.limit = Limits{}.bytes};
  const std::unique_ptr<Source> text = open_text(open_bytes(bytes, file), budget);
  Splitter splitter(*text, Splitter::Lists::whole);
  std::vector<Document> documents;
  for (Batch batch; splitter.next(batch);) {
    for (const Piece& piece : batch.pieces) {
      State& state = *documents.emplace_back(Document(batch.text_of(piece), file)).state_;
      state.root = state.parser.parse(state.text(), state.file, piece.line);
    }
  }
  return documents;
}

Document Document::parse_json(std::string_view text, std::string file) {
  Document document(text, std::move(file));
  State& state = *document.state_;
  state.root = state.parser.parse_strictly(state.text(), state.file, 0);
  return document;
}

std::string read_file(const std::string& path) {
  ByteBudget budget{.limit = Limits{}.bytes};
  const std::unique_ptr<Source> source = open_text(open_file(path), budget);
  constexpr std::size_t kChunkBytes = std::size_t{16} << 10;
  std::string text;
  for (std::size_t size = 0; size == text.size(); size += kChunkBytes) {
    text.resize(size + kChunkBytes);
    text.resize(size + source->read(text.data() + size, kChunkBytes));
    if (text.size() > kMaxObjectBytes)
      throw InputError({source->name()}, "the file is over the limit of 16 MiB");
  }
  return text;
}

}  // namespace stowage::kube
