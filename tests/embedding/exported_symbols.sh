#!/usr/bin/env bash
# usage: exported_symbols.sh C_LIBRARY CPP_LIBRARY
# The libraries are good guests: they offer only their own symbols, and never print or end the process.
set -euo pipefail
c_library=$1 cpp_library=$2
header=$(dirname "$0")/../../frontends/c/include/stowage/c.h

symbols() { nm --dynamic --demangle --without-symbol-versions --format=just-symbols "$@" | sort -u; }

# none PROBLEM: fails if there is any input.
none() {
  if grep .; then
    echo "^ $1" >&2
    return 1
  fi
}

# libstowage.so offers exactly what its header declares, under one version.
diff <(grep -oE '\bstowage_[a-z_]+\(' "$header" | tr -d '(' | sort -u) \
  <(symbols --defined-only "$c_library" | grep -vx STOWAGE_0)
symbols --defined-only "$cpp_library" | sed -E '/^(.* for )?stowage::(api|cel|controllers|engine|kube|model|parallel|planning|plugins|questions)::/b; /^(.* for )?stowage::/d' |
  none "not part of the C++ interface"

for library in "$c_library" "$cpp_library"; do
  readelf --dynamic "$library" | grep -E 'SONAME.*\.so\.[0-9.]+\]' >/dev/null
  readelf --dynamic "$library" | sed -n '/malloc/p' | none "a library must not bring an allocator"
  symbols --undefined-only "$library" | sed -nE '/^(_?exit|printf|puts|stdout|stderr|std::c(out|err|log))$/p' |
    none "a library must not print or exit"
done
