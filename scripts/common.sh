# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export PYTHONDONTWRITEBYTECODE=1
export CCACHE_BASEDIR=$PWD # Lets checkouts share those objects whose sources name no absolute path.

# stage TITLE COMMAND...: runs the command and says how long it took.
stage() {
  local title=$1 start=$SECONDS
  shift
  echo "== $title" >&2
  "$@"
  echo "== $title: $((SECONDS - start)) s" >&2
}

# configure FOLDER CMAKE_OPTION...: sets up a unity build, which compiles in a fraction of the time.
# A folder that is set up already keeps its options.
configure() {
  local folder=$1
  shift
  if [[ -f $folder/build.ninja || -f $folder/Makefile ]]; then return; fi
  local options=(-G Ninja -DCMAKE_UNITY_BUILD=ON --log-level=WARNING)
  if command -v ccache >/dev/null; then options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
  if command -v mold >/dev/null; then
    options+=(-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=mold -DCMAKE_SHARED_LINKER_FLAGS=-fuse-ld=mold)
  fi
  cmake -S . -B "$folder" "${options[@]}" "$@" >&2
}

# compile FOLDER TARGET...
compile() {
  # Ninja's default of two more jobs than cores only costs memory with units this large.
  cmake --build "$1" --parallel "$(nproc)" --target "${@:2}" >&2
}
