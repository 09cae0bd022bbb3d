#pragma once

#include <curl/curl.h>

#include <memory>
#include <new>
#include <string>

#include "kube/http/easy_handle.h"

namespace stowage::kube {

// A URL in parts. The flags are libcurl's CURLU_*. An error does not repeat the URL, which may hold a
// password.
class ParsedUrl {
 public:
  explicit ParsedUrl(const std::string& text, unsigned flags = 0) {
    if (!url_) throw std::bad_alloc();
    set(CURLUPART_URL, text, flags);
  }

  void set(CURLUPart part, const std::string& text, unsigned flags = 0) {
    const CURLUcode code = curl_url_set(url_.get(), part, text.c_str(), flags);
    if (code != CURLUE_OK) throw HttpError(std::string("not a usable URL: ") + curl_url_strerror(code));
  }

  // Empty if the URL lacks that part.
  std::string get(CURLUPart part, unsigned flags = 0) const {
    char* text = nullptr;
    curl_url_get(url_.get(), part, &text, flags);
    const std::unique_ptr<char, void (*)(void*)> owned(text, curl_free);
    return text != nullptr ? text : "";
  }

 private:
  std::unique_ptr<CURLU, void (*)(CURLU*)> url_{curl_url(), curl_url_cleanup};
};

}  // namespace stowage::kube
