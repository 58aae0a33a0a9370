"""Running a Python command that Cancel can end."""

from __future__ import annotations

import contextlib
import subprocess  # nosec B404
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ufa.core.environment.interpreter import Interpreter
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.progress import Progress

PIPE = subprocess.PIPE
POLL_SECONDS = 0.1


def start(
    python: Interpreter, arguments: Sequence[object], variables: dict[str, str], **options: Any
) -> subprocess.Popen[bytes]:
    """Start Python with no shell and no console window. `options` are those of `Popen`."""
    try:
        return subprocess.Popen(  # nosec B603
            [python.executable, *map(str, arguments)],
            env={**python.environment, "PYTHONUTF8": "1", **variables},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            **options,
        )
    except OSError as error:
        raise UfaError(
            tr(
                "The Python at {path} does not start ({error}). Check the provider's setting "
                "under Options > Processing.",
                path=python.executable,
                error=error.strerror,
            )
        ) from error


def run(
    python: Interpreter,
    arguments: Sequence[object],
    variables: dict[str, str],
    progress: Progress,
    on_line: Callable[[str], None] = lambda line: None,
) -> tuple[int, list[str]]:
    """The exit code and the lines printed, each of which also goes to `on_line` as it comes."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder) / "output"
        with path.open("wb") as sink, path.open("rb") as source:
            streams = {"stdin": subprocess.DEVNULL, "stdout": sink, "stderr": sink}
            process = start(python, ["-u", *arguments], variables, cwd=folder, **streams)
            lines, unfinished, status = [], b"", None
            try:
                while status is None:
                    progress.check()
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        status = process.wait(POLL_SECONDS)
                    ending = b"" if status is None else b"\n"
                    *finished, unfinished = (unfinished + source.read() + ending).split(b"\n")
                    for line in filter(None, map(bytes.strip, finished)):
                        lines.append(line.decode(errors="replace"))
                        on_line(lines[-1])
            finally:
                process.kill()
                process.wait()
    return status, lines
