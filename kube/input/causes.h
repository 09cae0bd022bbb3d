#pragma once

#include <string_view>

// Words for the mistakes that people make with files, wherever they are noticed.
namespace stowage::kube::cause {

inline constexpr std::string_view kCutShort = "the file is cut short";
inline constexpr std::string_view kTooLarge = "this object is over the limit of 16 MiB";
inline constexpr std::string_view kTooDeep = "the nesting is over the limit of 200 levels";
inline constexpr std::string_view kTable =
    "this is a table that kubectl printed for people; run `kubectl get` again with -o json";
inline constexpr std::string_view kInternalTypes =
    "an old kubectl wrote this dump with its internal field names, not the API's; take it again with a newer "
    "one";
inline constexpr std::string_view kHelmTemplate =
    "this looks like a Helm template that is not yet rendered; pipe it through `helm template` first";

}  // namespace stowage::kube::cause
