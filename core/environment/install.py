"""Installing the private packages: into a new folder, which replaces the old one once it works.

It is a plain folder and no virtual environment, since the Pythons in QGIS's macOS bundle and in
some Linux distributions cannot make one.
"""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ufa.core.environment import commands
from ufa.core.environment.inspection import Finding, inspect
from ufa.core.environment.interpreter import Interpreter
from ufa.core.environment.packages import TORCH, Package
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.progress import Progress

# A Python without pip mostly still has the wheel that it would install pip from.
RUN_PIP = """
import importlib.util, pathlib, runpy, sys
if importlib.util.find_spec("pip") is None and (spec := importlib.util.find_spec("ensurepip")):
    sys.path[:0] = map(str, pathlib.Path(spec.origin).parent.glob("_bundled/pip-*.whl"))
runpy.run_module("pip", run_name="__main__", alter_sys=True)
"""
PIP_OPTIONS = ["--only-binary=:all:", "--no-input", "--disable-pip-version-check", "--retries=2"]
TORCH_INDEXES = "https://download.pytorch.org/whl/"


@dataclass(frozen=True)
class Source:
    """Where packages come from. With nothing set, that is wherever pip gets them."""

    mirror: str | None = None
    wheels: Path | None = None
    torch_index: str | None = None
    gpu: bool = False

    def pip_options(self) -> list[str]:
        if self.wheels:
            return ["--no-index", f"--find-links={self.wheels}"]
        return [f"--index-url={self.mirror}"] if self.mirror else []

    def special_torch_build(self, system: str) -> str | None:
        """PyPI's torch is for CUDA on Linux, for the CPU on Windows, and for both on macOS."""
        return {("linux", False): "cpu", ("win32", True): "cu128"}.get((system, self.gpu))

    def index_for_torch(self, system: str) -> str | None:
        """A user who names a mirror or a folder is sent to no other host."""
        if self.wheels:
            return None
        build = None if self.mirror else self.special_torch_build(system)
        return self.torch_index or (build and TORCH_INDEXES + build)


def install(
    python: Interpreter,
    folder: Path,
    packages: Sequence[Package],
    source: Source,
    progress: Progress,
) -> list[Finding]:
    """Make `folder` hold `packages`, or raise and leave it as it was."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as name:
        work = Path(name)
        staged = work / "new"
        wanted: list[object] = [package.requirement for package in packages]
        if set(TORCH) <= set(packages):
            wanted += _torch_wheels(python, source, work, progress.part(0, 0.2))
        arguments = ["install", f"--target={staged}", "--no-user", "--no-warn-conflicts"]
        arguments += source.pip_options()
        if failure := _pip(python, [*arguments, *wanted], work, progress.part(0.2, 0.85)):
            raise UfaError(
                tr(
                    "The install failed, and nothing was changed. Check the network and the free "
                    "disk space, or set MIRROR or WHEELS. pip said: {error}",
                    error=failure,
                )
            )
        progress.info(tr("Checking the new packages by importing them."))
        findings = inspect(python.with_packages(staged), packages, progress.part(0.85, 1))
        faults = [f for f in findings if f.error or not (f.version or f.package.marker)]
        if faults:
            raise UfaError(
                tr(
                    "The new packages do not work, so nothing was changed. If QGIS's Python cannot "
                    "load them, name another under Options > Processing > Providers. {faults}",
                    faults="; ".join(map(str, faults)),
                )
            )
        progress.check()
        _replace(folder, staged, work / "old")
    return findings


def _torch_wheels(
    python: Interpreter, source: Source, work: Path, progress: Progress
) -> list[Path]:
    """PyTorch's wheels from its own index, where PyPI's are the wrong build."""
    index = source.index_for_torch(sys.platform)
    if index:
        requirements = [package.requirement for package in TORCH]
        arguments = ["download", "--no-deps", f"--index-url={index}", f"--dest={work / 'torch'}"]
        if not _pip(python, [*arguments, *requirements], work, progress):
            return sorted((work / "torch").glob("*.whl"))
    if not source.wheels and (index or source.special_torch_build(sys.platform)):
        progress.warn(
            tr(
                "PyTorch comes from the general index, whose build is several GB on Linux and has "
                "no GPU support on Windows. For another build, cancel and set TORCH_INDEX."
            )
        )
    return []


def _pip(python: Interpreter, arguments: Sequence[object], work: Path, progress: Progress) -> str:
    """Run pip, and return why it failed, or "" if it did not."""
    steps = 0

    def note(line: str) -> None:
        nonlocal steps
        if line.startswith(("Downloading", "Using cached", "Processing", "Installing")):
            # How many packages there will be is not known until the end.
            steps += 1
            progress.update(steps / (steps + 20))
            progress.info(line)

    # pip unpacks in its temporary folder. Beside the target, that is one disk and one clean-up.
    variables = {"TMPDIR": str(work), "PIP_REQUIRE_VIRTUALENV": "0"}
    command = ["-c", RUN_PIP, *arguments, *PIP_OPTIONS]
    status, lines = commands.run(python, command, variables, progress, note)
    if status == 0:
        return ""
    if lines and lines[-1].endswith("No module named pip"):
        raise UfaError(tr("This Python has no pip. Install your system's python3-pip package."))
    errors = [line for line in lines if line.startswith("ERROR")] or lines
    return " ".join(errors[-3:]) or tr("exit code {code}", code=status)


def _replace(folder: Path, staged: Path, aside: Path) -> None:
    try:
        if folder.exists():
            folder.rename(aside)
        staged.rename(folder)
    except OSError as error:
        if aside.exists():
            aside.rename(folder)
        raise UfaError(
            tr(
                "{path} cannot be replaced ({error}). Let running algorithms finish first.",
                path=folder,
                error=error.strerror,
            )
        ) from error
