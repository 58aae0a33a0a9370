"""QGIS's side of the worker: start it, call functions in it, relay its progress, end it."""

from __future__ import annotations

import contextlib
import queue
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any, cast

from ufa.core.environment import commands
from ufa.core.environment.interpreter import Interpreter
from ufa.core.errors import UfaError
from ufa.core.i18n import language, tr
from ufa.core.progress import Progress
from ufa.core.worker.messages import framed, receive

POLL_SECONDS = 0.05
WORKER_VARIABLES = {
    # Threads that spin while they wait make boosting many times slower on a busy computer.
    "OMP_WAIT_POLICY": "PASSIVE",
    "KMP_BLOCKTIME": "0",
    # OpenCV would let OpenMP start fewer threads on a busy computer. PyTorch's gradients then wait
    # for the missing ones for ever.
    "OPENCV_FOR_OPENMP_DYNAMIC_DISABLE": "1",
}


class Worker(contextlib.AbstractContextManager):
    """Functions are named as "ufa.core.module:function". One that takes `progress` is given it.

    Arguments and results are what `core.packing` packs. The process lives for one run, so a
    function may cache a model between calls.
    """

    def __init__(self, interpreter: Interpreter, scratch: Path, progress: Progress) -> None:
        self._progress = progress
        self._log = scratch / "worker.log"
        self._requests: queue.Queue[bytes | None] = queue.Queue()
        self._replies: queue.Queue[Any] = queue.Queue()
        # Calls without a reply yet, and how many of the oldest of them nobody waits for.
        self._pending = self._unwanted = 0
        script = [Path(__file__).with_name("main.py"), language()]
        with self._log.open("wb") as log:
            streams = {"stdin": commands.PIPE, "stdout": commands.PIPE, "stderr": log}
            self._process = commands.start(
                interpreter, script, WORKER_VARIABLES, cwd=scratch, **streams
            )
        # Pipes block, so threads tend them and the caller stays free to notice Cancel.
        self._threads = [
            threading.Thread(target=f, daemon=True) for f in (self._send, self._listen)
        ]
        for thread in self._threads:
            thread.start()

    def __exit__(self, *exception: object) -> None:
        self._process.kill()
        self._requests.put(None)
        self._process.wait()
        for thread in self._threads:
            thread.join(timeout=1)

    def call(
        self, function: str, /, *arguments: Any, progress: Progress | None = None, **keywords: Any
    ) -> Any:
        self._unwanted = self._pending
        self.submit(function, *arguments, **keywords)
        return self.result(progress)

    def submit(self, function: str, /, *arguments: Any, **keywords: Any) -> None:
        """Start a call and return at once. `result` gives the results in the order submitted."""
        self._pending += 1
        self._requests.put(framed([function, arguments, keywords]))

    def result(self, progress: Progress | None = None) -> Any:
        while self._unwanted:
            self._unwanted -= 1
            self._next_answer(self._progress)
        kind, value = self._next_answer(progress or self._progress)
        if kind == "crash":
            raise UfaError(tr("The worker process failed. {error}", error=value))
        if kind == "error":
            raise UfaError(value)
        return value

    def require(self, modules: Sequence[str]) -> None:
        """Stop with a message that names whichever of `modules` the worker lacks."""
        self.call("ufa.core.worker.server:require", modules)

    def preload(self, name: str) -> None:
        """Import something slow while QGIS reads the inputs."""
        self.submit("ufa.core.worker.server:preload", name)
        self._unwanted = self._pending

    def _next_answer(self, progress: Progress) -> tuple[str, Any]:
        while True:
            progress.check()
            try:
                reply = self._replies.get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue
            match reply:
                case ["progress", fraction]:
                    progress.update(fraction)
                case ["info", text]:
                    progress.info(text)
                case ["warning", text]:
                    progress.warn(text)
                case [kind, value]:
                    self._pending -= 1
                    return kind, value
                case _:
                    # Whoever asks next must find the worker dead too.
                    self._replies.put(None)
                    raise UfaError(self._last_words())

    def _last_words(self) -> str:
        self._process.kill()
        lines = self._log.read_text(encoding="utf-8", errors="replace").strip().splitlines()
        return tr(
            "The worker process stopped unexpectedly (exit code {code}). It may have run out of "
            "memory; if not, run Set Up Dependencies to check its packages. {last_line}",
            code=self._process.wait(),
            last_line=lines[-1] if lines else "",
        )

    def _send(self) -> None:
        # A broken pipe means that the worker has died, which `_listen` reports.
        with contextlib.suppress(OSError), cast(IO[bytes], self._process.stdin) as pipe:
            while (request := self._requests.get()) is not None:
                pipe.write(request)
                pipe.flush()

    def _listen(self) -> None:
        try:
            with cast(IO[bytes], self._process.stdout) as pipe:
                while (reply := receive(pipe)) is not None:
                    self._replies.put(reply)
        finally:
            self._replies.put(None)
