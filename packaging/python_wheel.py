"""The wheel: the Python package with a bundle inside it."""

from __future__ import annotations

import base64
import hashlib
import platform
import zipfile
from pathlib import Path

from bundle import ROOT, project_version


def platform_tag() -> str:
    return f"py3-none-manylinux_{platform.libc_ver()[1].replace('.', '_')}_{platform.machine()}"


def wheel_name() -> str:
    return f"stowage-{project_version()}-{platform_tag()}.whl"


def metadata() -> dict[str, str]:
    return {
        "METADATA": f"Metadata-Version: 2.1\nName: stowage\nVersion: {project_version()}\nLicense: Apache-2.0\n"
                    "Summary: Batch placement with the decisions of kube-scheduler\nRequires-Python: >=3.9\n"
                    f"Description-Content-Type: text/markdown\n\n{(ROOT / 'docs/python.md').read_text()}",
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: stowage\nRoot-Is-Purelib: false\nTag: {platform_tag()}\n",
        "entry_points.txt": "[console_scripts]\nstowage = stowage.__main__:main\n"
                            "kubectl-stowage = stowage.__main__:main\n",
        "LICENSE": (ROOT / "LICENSE").read_text()}


def make_wheel(bundle: Path, target: Path) -> None:
    info = f"stowage-{project_version()}.dist-info"
    record = []
    with zipfile.ZipFile(target, "w") as wheel:
        def add(name: str, content: bytes, mode: int = 0o100644) -> None:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = mode << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
            record.append(f"{name},sha256={digest},{len(content)}\n")

        for folder, place in ((ROOT / "frontends/python/stowage", "stowage"), (bundle, "stowage/_bundle")):
            for path in sorted(folder.rglob("*")):
                if path.is_file() and path.suffix != ".pyc":
                    add(f"{place}/{path.relative_to(folder)}", path.read_bytes(), path.stat().st_mode)
        for name, text in metadata().items():
            add(f"{info}/{name}", text.encode())
        add(f"{info}/RECORD", "".join([*record, f"{info}/RECORD,,\n"]).encode())
