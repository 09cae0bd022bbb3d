"""What pip calls to build from source (PEP 517)."""

from __future__ import annotations

import shutil
import subprocess
from pathlib import Path

from bundle import DIST, ROOT, project_version
from python_wheel import wheel_name


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    subprocess.run([ROOT / "scripts" / "package", "wheel"], check=True)
    return Path(shutil.copy(DIST / wheel_name(), wheel_directory)).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"stowage-{project_version()}"
    archive = Path(sdist_directory, f"{name}.tar.gz").resolve()
    subprocess.run(["git", "archive", f"--prefix={name}/", f"--output={archive}", "HEAD"], cwd=ROOT, check=True)
    return archive.name
