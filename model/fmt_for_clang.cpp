// Debian's libfmt is built with GCC, which gives this one function another symbol than clang looks for.
#ifdef __clang__

#include <fmt/format.h>

template void fmt::detail::vformat_to<char>(buffer<char>&, string_view, format_args, locale_ref);

#endif
