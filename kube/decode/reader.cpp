#include "kube/decode/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "kube/decode/batch_decoder.h"
#include "kube/decode/input_summary.h"
#include "kube/input/selector.h"
#include "kube/input/splitter.h"
#include "model/names.h"

namespace stowage::kube {
namespace {

// Cutting takes about a sixth of the time, so more threads would only wait for their turn.
constexpr int kMostDecodingThreads = 8;

// What lasts from one input to the next.
struct ReadTotals {
  Limits limits;
  ByteBudget bytes;
  InputSummary summary;
  Warnings warnings;
  std::uint64_t generated_names = 0;
  bool is_version_assumed = true;
};

std::string with_separators(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t at = text.size(); at > 3;) text.insert(at -= 3, 1, ',');
  return text;
}

// Reads one file. Threads take turns to cut the next batch, and decode theirs while another is cutting.
// Results join the manifest in the file's order, so nothing depends on timing.
class FileReading {
 public:
  FileReading(Source& text, const InputFile& file, const ReadRequest& request, ReadTotals& totals,
              Manifest& manifest)
      : splitter_(text, Splitter::Lists::split),
        file_{.path = text.name(), .kind = file.kind},
        request_(request),
        totals_(totals),
        manifest_(manifest) {
    manifest_.files.push_back(text.name());
  }

  // Returns whether the file held any document. `decoders` has one for each thread.
  bool run(const parallel::Workers& workers, std::deque<BatchDecoder>& decoders) {
    do {
      decode_ready_batches(workers, decoders);
    } while (!failed_ && splitter_.convert_more(workers));
    if (!failed_ && !postponed_.empty()) decode_postponed(workers, decoders);

    if (error_) std::rethrow_exception(error_);
    for (const auto& [number, decoded] : waiting_) {
      if (decoded.error) std::rethrow_exception(decoded.error);
    }
    return batches_cut_ > 0;
  }

 private:
  struct Postponed {
    std::size_t number;
    Batch batch;
  };

  void decode_ready_batches(const parallel::Workers& workers, std::deque<BatchDecoder>& decoders) {
    // Most files are one batch, and not worth waking a thread for.
    const std::optional<std::size_t> first_number = cut(batches_[0]);
    if (!first_number) return;
    const std::size_t threads = splitter_.is_drained() ? 1 : decoders.size();
    workers.for_each_shard(threads, 1, [&](std::size_t thread, std::size_t /*end*/) {
      Batch& batch = batches_[thread];
      if (thread == 0) decode(decoders[thread], *first_number, batch);
      while (const std::optional<std::size_t> number = cut(batch)) decode(decoders[thread], *number, batch);
    });
  }

  std::optional<std::size_t> cut(Batch& batch) {
    const std::lock_guard lock(cutting_);
    try {
      if (!failed_ && splitter_.next(batch)) return batches_cut_++;
    } catch (...) {
      finish(batches_cut_++, {.error = std::current_exception()});
    }
    return std::nullopt;
  }

  void decode(BatchDecoder& decoder, std::size_t number, Batch& batch) {
    if (std::optional<DecodedBatch> decoded = decoder.decode(batch, file_, false)) {
      return finish(number, std::move(*decoded));
    }
    const std::lock_guard lock(joining_);
    postponed_.push_back({number, std::exchange(batch, {})});
  }

  void decode_postponed(const parallel::Workers& workers, std::deque<BatchDecoder>& decoders) {
    std::sort(postponed_.begin(), postponed_.end(),
              [](const auto& a, const auto& b) { return a.number < b.number; });
    std::atomic<std::size_t> next = 0;
    workers.for_each_shard(decoders.size(), 1, [&](std::size_t thread, std::size_t /*end*/) {
      for (std::size_t index = 0; !failed_ && (index = next++) < postponed_.size();) {
        const Batch batch = std::move(postponed_[index].batch);
        finish(postponed_[index].number, *decoders[thread].decode(batch, file_, true));
      }
    });
  }

  void finish(std::size_t number, DecodedBatch decoded) {
    const std::lock_guard lock(joining_);
    if (decoded.error) failed_ = true;
    waiting_.emplace(number, std::move(decoded));
    while (!error_ && !waiting_.empty() && waiting_.begin()->first == batches_joined_) {
      try {
        join(waiting_.begin()->second);
      } catch (...) {
        error_ = std::current_exception();
        failed_ = true;
      }
      waiting_.erase(waiting_.begin());
      ++batches_joined_;
    }
  }

  void join(DecodedBatch& decoded) {
    for (const DecodedBatch::Unnamed& unnamed : decoded.unnamed) {
      if (unnamed.prefix.empty()) continue;
      model::Object& object = *decoded.entries[unnamed.entry].object;
      object.name = model::generate_name(unnamed.prefix, totals_.generated_names++);
      if (object.kind == model::Kind::Namespace)
        model::set(object.labels, "kubernetes.io/metadata.name", object.name);
    }
    for (CustomResource& resource : decoded.custom) {
      resource.position += manifest_.entries.size();
      resource.file = static_cast<std::uint32_t>(manifest_.files.size() - 1);
      manifest_.custom.push_back(std::move(resource));
    }
    for (Manifest::Entry& entry : decoded.entries) {
      entry.file = static_cast<std::uint32_t>(manifest_.files.size() - 1);
      totals_.summary.count(*entry.object, request_.decode.applied);
      check_limit(entry, model::Kind::Node, totals_.limits.nodes);
      check_limit(entry, model::Kind::Pod, totals_.limits.pods);
      manifest_.entries.push_back(std::move(entry));
    }
    totals_.warnings.merge(std::move(decoded.warnings));
    if (decoded.error) std::rethrow_exception(decoded.error);
  }

  void check_limit(const Manifest::Entry& entry, model::Kind kind, std::uint64_t limit) const {
    if (totals_.summary.of(kind) <= limit) return;
    throw InputError(manifest_.origin(entry), describe(*entry.object), {},
                     fmt::format("the input is over the limit of {} {}", with_separators(limit),
                                 model::info(kind).plural));
  }

  std::array<Batch, kMostDecodingThreads> batches_;  // One for each thread.

  std::mutex cutting_;
  Splitter splitter_;
  std::size_t batches_cut_ = 0;
  std::atomic<bool> failed_ = false;

  const InputFile file_;
  std::mutex joining_;
  const ReadRequest& request_;
  ReadTotals& totals_;
  Manifest& manifest_;
  std::map<std::size_t, DecodedBatch> waiting_;
  std::vector<Postponed> postponed_;  // Of a typed list that tells its kind only after its items.
  std::size_t batches_joined_ = 0;
  std::exception_ptr error_;
};

std::vector<InputFile> files_to_read(const ReadRequest& request, Warnings& warnings) {
  const bool is_state = !request.decode.applied;
  if (is_state && !request.recursive && is_dump_folder(request.path)) {
    warnings.add(
        "dump " + request.path,
        InputError({request.path}, "this dump keeps its pods in inner folders; -R reads them").what());
  }
  return list_files(request.path, {.recursive = request.recursive, .detect_dumps = is_state});
}

}  // namespace

struct Reader::State {
  const parallel::Workers& workers;
  ReadTotals totals;
};

Reader::Reader(const parallel::Workers& workers, Limits limits)
    : state_(std::make_unique<State>(State{workers, {.limits = limits, .bytes = {.limit = limits.bytes}}})) {}

Reader::~Reader() = default;

Manifest Reader::read(const ReadRequest& request) {
  ReadTotals& totals = state_->totals;
  totals.is_version_assumed = request.decode.release.is_assumed;
  const model::LabelSelector selector = parse_selector(request.selector);
  std::deque<BatchDecoder> decoders;
  for (int i = 0; i < std::min(state_->workers.concurrency(), kMostDecodingThreads); ++i) {
    decoders.emplace_back(request.decode, selector);
  }

  Manifest manifest;
  bool any_document = false;
  const auto read_source = [&](std::unique_ptr<Source> bytes, const InputFile& file) {
    const std::unique_ptr<Source> text = open_text(std::move(bytes), totals.bytes);
    any_document |= FileReading(*text, file, request, totals, manifest).run(state_->workers, decoders);
  };
  if (request.bytes) {
    read_source(open_bytes(*request.bytes, request.path), {});
  } else {
    for (const InputFile& file : files_to_read(request, totals.warnings)) {
      const std::size_t objects_before = manifest.entries.size();
      try {
        read_source(open_file(file.path), file);
      } catch (const InputError& error) {
        const bool holds_objects = !error.object().empty() || manifest.entries.size() > objects_before;
        if (!file.may_be_foreign || holds_objects) throw;
        totals.warnings.add(
            "foreign file in " + request.path,
            fmt::format("files of the dump that hold no Kubernetes objects are skipped, such as {}",
                        error.what()));
      }
    }
  }
  if (!any_document && !request.bytes) {
    // A failed `helm template` or `kubectl get` leaves nothing, which must not pass for success unremarked.
    const std::string& name = manifest.files.size() == 1 ? manifest.files[0] : request.path;
    totals.warnings.add("empty " + name, InputError({name}, "there are no objects in it").what());
  }
  return manifest;
}

std::vector<std::string> Reader::warnings() const {
  std::vector<std::string> texts = state_->totals.warnings.texts();
  for (std::string& text : state_->totals.summary.warnings(state_->totals.is_version_assumed))
    texts.push_back(std::move(text));
  return texts;
}

}  // namespace stowage::kube
