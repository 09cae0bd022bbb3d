#pragma once

#include <array>
#include <stdexcept>
#include <string_view>

// What libFuzzer and the seeded test both run. A target takes any bytes. Refusing them with an InputError is
// fine; any other exception, and anything that a sanitizer reports, is a fault.
namespace stowage::fuzz {

void quantities(std::string_view bytes);
void selectors(std::string_view bytes);
void objects(std::string_view bytes);
void configuration(std::string_view bytes);
void templates(std::string_view bytes);
void expressions(std::string_view bytes);

struct Target {
  std::string_view name;  // Also that of its folder under seeds/.
  void (*run)(std::string_view bytes);
};
inline constexpr std::array<Target, 6> kTargets = {{{"quantities", quantities},
                                                    {"selectors", selectors},
                                                    {"objects", objects},
                                                    {"configuration", configuration},
                                                    {"templates", templates},
                                                    {"expressions", expressions}}};

// Returns whether the target accepted the bytes.
bool run(const Target& target, std::string_view bytes);

inline void expect(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

}  // namespace stowage::fuzz
