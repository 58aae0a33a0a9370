"""Which packages a Python can really import."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ufa.core.environment import commands, probe
from ufa.core.environment.interpreter import Interpreter
from ufa.core.environment.packages import Package, offline_ultralytics
from ufa.core.i18n import tr
from ufa.core.progress import Progress


@dataclass(frozen=True)
class Finding:
    """A working package has a version, a broken one an error, and an absent one neither."""

    package: Package
    version: str | None
    error: str | None

    def __str__(self) -> str:
        if self.error:
            return tr("{name}: broken ({error})", name=self.package.name, error=self.error)
        return f"{self.package.name}: {self.version or tr('not installed')}"


def inspect(python: Interpreter, packages: Sequence[Package], progress: Progress) -> list[Finding]:
    findings: list[Finding] = []

    def note(line: str) -> None:
        if line.startswith(probe.MARK):
            _, version, error = json.loads(line.removeprefix(probe.MARK))
            findings.append(Finding(packages[len(findings)], version, error))
            progress.update(len(findings) / len(packages))

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as settings:
        # Given as text, so that the script's folder is not on the path.
        script = ["-c", Path(probe.__file__).read_text(encoding="utf-8")]
        while waiting := [package.module for package in packages[len(findings) :]]:
            variables = offline_ultralytics(settings)
            status, _ = commands.run(python, [*script, *waiting], variables, progress, note)
            if len(findings) < len(packages):
                crash = tr("importing it ends Python with exit code {code}", code=status)
                findings.append(Finding(packages[len(findings)], None, crash))
    return findings
