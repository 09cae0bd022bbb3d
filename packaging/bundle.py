"""A folder with the program and every library that it needs but glibc. The archive, image and wheel all hold one."""

from __future__ import annotations

import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
DIST = BUILD / "dist"
GLIBC = re.compile(r"(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|util|anl))\.so")
# A process must have only one of each, so these keep their names. The others get names that no host has loaded.
RUNTIMES = ("libstdc++.so", "libgcc_s.so")
HEADER_ONLY = ("libcli11-dev", "libutfcpp-dev", "tao-pegtl-dev")
COMPLETIONS = {"bash": "bash-completion/completions/stowage", "zsh": "stowage/completion.zsh",
               "fish": "fish/vendor_completions.d/stowage.fish"}


def run(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE, text=True).stdout


def project_version() -> str:
    return re.findall(r"project\(stowage VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]


def copy(source: Path, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(source, target))


def libraries_of(*files: Path) -> list[Path]:
    """All that the loader brings in for them, itself included."""
    return sorted({Path(path) for file in files for path in re.findall(r"(/\S+) \(0x", run("ldd", file))})


def bundled_name(name: str) -> str:
    return name if name.startswith(RUNTIMES) or GLIBC.match(name) else f"stowage-{name}"


def relink(file: Path, search_path: str, soname: str = "") -> None:
    # One change for each call: Debian 12's patchelf can spoil a file if it makes several kinds at once.
    needed = [name for name in run("patchelf", "--print-needed", file).split() if bundled_name(name) != name]
    if needed:
        run("patchelf", *(word for name in needed for word in ("--replace-needed", name, bundled_name(name))), file)
    if soname:
        run("patchelf", "--set-soname", soname, file)
    run("patchelf", "--set-rpath", search_path, file)


def packages_of(files: list[Path]) -> set[str]:
    # dpkg knows a file under /lib or under /usr/lib, whichever its package names.
    lines = run("dpkg-query", "--search", *(f"*/{file.resolve().parent.name}/{file.resolve().name}" for file in files))
    return {line.split(":")[0] for line in lines.splitlines() if not line.startswith("diversion")}


def add_licences(folder: Path, packages: set[str]) -> None:
    for package in packages:
        copy(Path("/usr/share/doc", package, "copyright"), folder / f"{package}.txt")
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses", dirs_exist_ok=True)
    with open(folder / "SOURCES.txt", "a") as sources:
        sources.write(run("dpkg-query", "--show", "--showformat=${Package}: Debian's source package "
                          "${source:Package} ${source:Version}\n", *sorted(packages)))


def make_bundle(folder: Path) -> list[Path]:
    """Returns the files of glibc that it needs and lacks."""
    program = copy(BUILD / "stowage", folder / "libexec" / "stowage")
    library = copy(BUILD / "libstowage.so", folder / "lib" / "libstowage.so")
    needed = libraries_of(program, library)
    bundled = [path for path in needed if not GLIBC.match(path.name)]
    run("strip", program, library)
    relink(program, "$ORIGIN/../lib")
    relink(library, "$ORIGIN")
    for path in bundled:
        name = bundled_name(path.name)
        relink(copy(path, folder / "lib" / name), "$ORIGIN", name if name != path.name else "")

    (folder / "bin").mkdir()
    run("cc", "-O2", "-s", "-Wall", "-Wextra", "-Werror", ROOT / "packaging/launcher.c", "-o", folder / "bin/stowage")
    copy(folder / "bin/stowage", folder / "bin/kubectl-stowage")
    for shell, place in COMPLETIONS.items():
        (folder / "share" / place).parent.mkdir(parents=True, exist_ok=True)
        (folder / "share" / place).write_text(run(folder / "bin/stowage", "completion", shell))
    copy(ROOT / "api/schema.json", folder / "share/stowage/schema.json")
    for example in (ROOT / "examples").glob("*.yaml"):
        copy(example, folder / "share/stowage/examples" / example.name)
    copy(ROOT / "LICENSE", folder / "share/licenses/stowage.txt")
    add_licences(folder / "share/licenses", packages_of(bundled) | set(HEADER_ONLY))
    return [path for path in needed if path not in bundled]
