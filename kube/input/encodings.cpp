#include <fmt/core.h>
#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <new>

#include "kube/input/error.h"
#include "kube/input/source.h"

namespace stowage::kube {
namespace {

constexpr std::size_t kTranscodeBytes = std::size_t{64} << 10;

// Shows the first bytes of a source before they are read.
class PeekedSource final : public Source {
 public:
  explicit PeekedSource(std::unique_ptr<Source> inner) : Source(inner->name()), inner_(std::move(inner)) {
    head_ = {storage_.data(), inner_->read(storage_.data(), storage_.size())};
  }
  std::string_view head() const { return head_; }
  void skip(std::size_t size) { head_.remove_prefix(size); }

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t count = head_.copy(buffer, size);
    skip(count);
    return count + inner_->read(buffer + count, size - count);
  }

 private:
  std::unique_ptr<Source> inner_;
  std::array<char, 6> storage_{};
  std::string_view head_;
};

class CountedSource final : public Source {
 public:
  CountedSource(std::unique_ptr<Source> inner, ByteBudget& budget)
      : Source(inner->name()), inner_(std::move(inner)), budget_(budget) {}

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t count = inner_->read(buffer, size);
    budget_.used += count;
    if (budget_.used > budget_.limit) {
      throw InputError({name()}, fmt::format("the input is over the limit of {:g} GiB after decompression",
                                             static_cast<double>(budget_.limit) / (1 << 30)));
    }
    return count;
  }

 private:
  std::unique_ptr<Source> inner_;
  ByteBudget& budget_;
};

class GzipSource final : public Source {
 public:
  explicit GzipSource(std::unique_ptr<Source> inner) : Source(inner->name()), inner_(std::move(inner)) {
    constexpr int kGzipWindow = MAX_WBITS + 16;
    if (inflateInit2(&stream_, kGzipWindow) != Z_OK) throw std::bad_alloc();
  }
  ~GzipSource() override { inflateEnd(&stream_); }

  std::size_t read(char* buffer, std::size_t size) override {
    stream_.next_out = reinterpret_cast<Bytef*>(buffer);
    stream_.avail_out = static_cast<uInt>(size);
    while (stream_.avail_out > 0) {
      if (stream_.avail_in == 0) {
        stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
        stream_.avail_in = static_cast<uInt>(inner_->read(packed_.data(), packed_.size()));
      }
      if (between_members_ && stream_.avail_in == 0) break;
      const int status = inflate(&stream_, Z_NO_FLUSH);
      between_members_ = status == Z_STREAM_END;
      if (between_members_) {
        inflateReset(&stream_);  // `cat a.gz b.gz` is one file.
      } else if (status == Z_BUF_ERROR) {
        throw InputError({name()}, "the file is cut short: its gzip data ends early");
      } else if (status != Z_OK) {
        throw InputError({name()}, fmt::format("its gzip data is damaged: {}",
                                               stream_.msg != nullptr ? stream_.msg : zError(status)));
      }
    }
    return size - stream_.avail_out;
  }

 private:
  std::unique_ptr<Source> inner_;
  z_stream stream_{};
  std::string packed_ = std::string(kTranscodeBytes, '\0');
  bool between_members_ = false;
};

class WideTextSource final : public Source {
 public:
  WideTextSource(std::unique_ptr<Source> inner, const char* encoding)
      : Source(inner->name()), inner_(std::move(inner)), encoding_(encoding) {
    converter_ = iconv_open("UTF-8", encoding);
    if (converter_ == reinterpret_cast<iconv_t>(-1)) {
      throw InputError({name()}, fmt::format("this system cannot read {}; save the file as UTF-8", encoding));
    }
  }
  ~WideTextSource() override { iconv_close(converter_); }

  std::size_t read(char* buffer, std::size_t size) override {
    std::size_t filled = 0;
    while (filled < size && (!ready_.empty() || convert_more())) {
      const std::size_t count = ready_.copy(buffer + filled, size - filled);
      ready_.remove_prefix(count);
      filled += count;
    }
    return filled;
  }

 private:
  bool convert_more() {
    const std::size_t count = inner_->read(wide_.data() + left_over_, wide_.size() - left_over_);
    if (count == 0 && left_over_ == 0) return false;
    if (count == 0)
      throw InputError({name()}, fmt::format("the file is cut short inside a {} character", encoding_));
    left_over_ += count;
    char* from = wide_.data();
    char* to = narrow_.data();
    std::size_t room = narrow_.size();
    if (iconv(converter_, &from, &left_over_, &to, &room) == static_cast<std::size_t>(-1) &&
        errno != EINVAL) {
      throw InputError({name()}, fmt::format("the file starts as {} text but does not go on so", encoding_));
    }
    std::memmove(wide_.data(), from, left_over_);
    ready_ = {narrow_.data(), narrow_.size() - room};
    return true;
  }

  std::unique_ptr<Source> inner_;
  const char* encoding_;
  iconv_t converter_;
  std::string wide_ = std::string(kTranscodeBytes, '\0');
  std::string narrow_ = std::string(2 * kTranscodeBytes, '\0');
  std::size_t left_over_ = 0;
  std::string_view ready_;
};

// YAML's rule: by the byte order mark, or by the zeros of a first character that is ASCII.
const char* wide_encoding(std::string_view head) {
  if (head.size() < 2) return nullptr;
  const bool little = head.starts_with("\xff\xfe") || (head[0] != 0 && head[1] == 0);
  if (little) return head.size() >= 4 && head[2] == 0 && head[3] == 0 ? "UTF-32LE" : "UTF-16LE";
  if (head.starts_with("\xfe\xff") || (head[0] == 0 && head[1] != 0)) return "UTF-16BE";
  return head.size() >= 4 && head[0] == 0 && head[3] != 0 ? "UTF-32BE" : nullptr;
}

void refuse_other_archives(const PeekedSource& source) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kArchives = {
      {{"PK\x03\x04", "zip"}, {"\x28\xb5\x2f\xfd", "zstd"}, {"\3757zXZ", "xz"}, {"BZh9", "bzip2"}}};
  for (const auto& [magic, format] : kArchives) {
    if (!source.head().starts_with(magic)) continue;
    throw InputError({source.name()}, fmt::format("this is a {} file; unpack it, or use gzip", format));
  }
}

}  // namespace

std::unique_ptr<Source> open_text(std::unique_ptr<Source> bytes, ByteBudget& budget) {
  auto source = std::make_unique<PeekedSource>(std::move(bytes));
  if (source->head().starts_with("\x1f\x8b")) {
    source = std::make_unique<PeekedSource>(std::make_unique<GzipSource>(std::move(source)));
  }
  refuse_other_archives(*source);
  source = std::make_unique<PeekedSource>(std::make_unique<CountedSource>(std::move(source), budget));
  if (const char* encoding = wide_encoding(source->head())) {
    source = std::make_unique<PeekedSource>(std::make_unique<WideTextSource>(std::move(source), encoding));
  }
  if (source->head().starts_with(kByteOrderMark)) source->skip(kByteOrderMark.size());
  return source;
}

}  // namespace stowage::kube
