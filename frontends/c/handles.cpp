#include "frontends/c/handles.h"

#include <cstring>
#include <new>

#include "api/json/library_results.h"

// The functions on errors and results.
namespace stowage::c {
namespace {

// There is no memory to report a lack of memory with.
stowage_error* out_of_memory() noexcept {
  static const stowage_error kError{STOWAGE_INTERNAL, "out of memory"};
  return const_cast<stowage_error*>(&kError);
}

stowage_error* new_error(stowage_code code, const char* text) noexcept {
  try {
    return new stowage_error{code, text};
  } catch (const std::bad_alloc&) {
    return out_of_memory();
  }
}

const char* text_of(const stowage_placements* placements, std::size_t row,
                    stowage_placements::Field field) noexcept {
  if (row >= stowage_placements_size(placements)) return nullptr;
  try {
    std::call_once(placements->made, [&] {
      placements->texts.clear();
      for (const Placement& one : placements->rows) {
        placements->texts.push_back({one.pod.str(), std::string(to_string(one.status)), std::string(one.node),
                                     std::string(one.message)});
      }
    });
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
  return placements->texts[row][field].c_str();
}

}  // namespace

stowage_error* current_error() noexcept {
  static_assert(static_cast<int>(Error::Code::invalid_input) == STOWAGE_INVALID_INPUT &&
                static_cast<int>(Error::Code::unanswerable) == STOWAGE_UNANSWERABLE);
  try {
    throw;
  } catch (const Error& error) {
    return new_error(static_cast<stowage_code>(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    return out_of_memory();
  } catch (const std::exception& error) {
    return new_error(STOWAGE_INTERNAL, error.what());
  } catch (...) {
    return new_error(STOWAGE_INTERNAL, "an unknown exception");
  }
}

char* copy_for_c(const std::string& json) {
  return static_cast<char*>(std::memcpy(new char[json.size() + 1], json.c_str(), json.size() + 1));
}

}  // namespace stowage::c

const char* stowage_version() { return stowage::version().data(); }

stowage_code stowage_error_code(const stowage_error* error) {
  return error != nullptr ? error->code : STOWAGE_OK;
}
const char* stowage_error_text(const stowage_error* error) {
  return error != nullptr ? error->text.c_str() : "";
}
void stowage_error_free(stowage_error* error) {
  if (error != stowage::c::out_of_memory()) delete error;
}

size_t stowage_strings_size(const stowage_strings* strings) {
  return strings != nullptr ? strings->texts.size() : 0;
}
const char* stowage_strings_at(const stowage_strings* strings, size_t index) {
  return index < stowage_strings_size(strings) ? strings->texts[index].c_str() : nullptr;
}
void stowage_strings_free(stowage_strings* strings) { delete strings; }

void stowage_json_free(char* json) { delete[] json; }

stowage_error* stowage_stop_new(stowage_stop** stop) {
  return stop != nullptr ? stowage::c::guard(stop, [] { return new stowage_stop; }) : nullptr;
}
void stowage_stop_request(stowage_stop* stop) {
  if (stop != nullptr) stop->source.request_stop();
}
void stowage_stop_free(stowage_stop* stop) { delete stop; }

size_t stowage_batch_size(const stowage_batch* batch) { return batch != nullptr ? batch->batch.size() : 0; }
const stowage_strings* stowage_batch_warnings(const stowage_batch* batch) {
  return batch != nullptr ? &batch->warnings : nullptr;
}
void stowage_batch_free(stowage_batch* batch) { delete batch; }

size_t stowage_placements_size(const stowage_placements* placements) {
  return placements != nullptr ? placements->rows.size() : 0;
}
bool stowage_placements_all_placed(const stowage_placements* placements) {
  return placements != nullptr && placements->rows.all_placed();
}
bool stowage_placements_stopped(const stowage_placements* placements) {
  return placements != nullptr && placements->rows.stopped();
}
const char* stowage_placements_pod(const stowage_placements* placements, size_t row) {
  return stowage::c::text_of(placements, row, stowage_placements::pod);
}
const char* stowage_placements_status(const stowage_placements* placements, size_t row) {
  return stowage::c::text_of(placements, row, stowage_placements::status);
}
const char* stowage_placements_node(const stowage_placements* placements, size_t row) {
  return stowage::c::text_of(placements, row, stowage_placements::node);
}
const char* stowage_placements_message(const stowage_placements* placements, size_t row) {
  return stowage::c::text_of(placements, row, stowage_placements::message);
}
stowage_error* stowage_placements_json(const stowage_placements* placements, char** json) {
  return stowage::c::guard(json, [&] {
    return stowage::api::to_json(placements != nullptr ? placements->rows : stowage::Placements());
  });
}
stowage_error* stowage_placements_workloads(const stowage_placements* placements, char** json) {
  return stowage::c::guard(json, [&] {
    return stowage::api::workloads_json(placements != nullptr ? placements->rows : stowage::Placements());
  });
}
void stowage_placements_free(stowage_placements* placements) { delete placements; }
