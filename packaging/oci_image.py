"""The image: a bundle, glibc and the usual authorities, and no shell."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

from bundle import add_licences, copy, packages_of, project_version, run

USER = 65532
TEXT_CONVERTERS = ("UTF-16.so", "UTF-32.so", "gconv-modules")  # iconv loads them for files that Windows wrote.


def fill_root(root: Path, bundle: Path, glibc: list[Path]) -> None:
    shutil.copytree(bundle, root / "usr/local")
    (root / "usr/local/lib/libstowage.so").unlink()
    converters = next(path for path in glibc if path.name == "libc.so.6").resolve().parent / "gconv"
    for path in [*glibc, *(converters / name for name in TEXT_CONVERTERS), Path("/etc/ssl/certs/ca-certificates.crt")]:
        copy(path, root / path.relative_to("/"))
    add_licences(root / "usr/local/share/licenses", packages_of(glibc) | {"ca-certificates"})
    (root / "etc/passwd").write_text(f"stowage:x:{USER}:{USER}::/:/sbin/nologin\n")
    (root / "etc/group").write_text(f"stowage:x:{USER}:\n")
    (root / "etc/nsswitch.conf").write_text("hosts: files dns\n")
    (root / "tmp").mkdir()
    (root / "tmp").chmod(0o1777)


def make_image(bundle: Path, glibc: list[Path], target: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root, layout = Path(scratch, "root"), Path(scratch, "layout")
        image = f"--image={layout}:{project_version()}"
        fill_root(root, bundle, glibc)
        run("umoci", "init", f"--layout={layout}")
        run("umoci", "new", image)
        run("umoci", "insert", "--rootless", image, root, "/")
        run("umoci", "config", image, "--config.entrypoint=/usr/local/bin/stowage", f"--config.user={USER}:{USER}",
            "--config.env=PATH=/usr/local/bin", "--config.label=org.opencontainers.image.title=stowage",
            f"--config.label=org.opencontainers.image.version={project_version()}")
        run("umoci", "gc", f"--layout={layout}")
        run("tar", "--create", f"--file={target}", "--owner=0", "--group=0", "--mode=a+rX", f"--directory={layout}",
            "oci-layout", "index.json", "blobs")
