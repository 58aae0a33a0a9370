"""The worker's side: call the functions that QGIS asks for, one at a time."""

from __future__ import annotations

import importlib.util
import inspect
import pkgutil
import threading
import traceback
from collections.abc import Sequence
from typing import IO, Any

from ufa.core.environment.packages import PACKAGE_NAMES
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.progress import Progress
from ufa.core.worker.messages import framed, receive


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    one_at_a_time = threading.Lock()

    def reply(*message: Any) -> None:
        data = framed(message)
        with one_at_a_time:
            replies.write(data)
            replies.flush()

    progress = Progress(
        show=lambda fraction: reply("progress", fraction),
        log=lambda text, is_warning: reply("warning" if is_warning else "info", text),
    )
    while (request := receive(requests)) is not None:
        try:
            reply("result", _call(progress, *request))
        except UfaError as error:
            reply("error", str(error))
        except ModuleNotFoundError as error:
            reply("error", _lacking([str(error.name).partition(".")[0]]))
        except Exception as error:
            traceback.print_exc()
            reply("crash", f"{type(error).__name__}: {error}")


def _call(progress: Progress, name: str, arguments: list, keywords: dict[str, Any]) -> Any:
    function = pkgutil.resolve_name(name)
    if "progress" in inspect.signature(function).parameters:
        keywords["progress"] = progress
    return function(*arguments, **keywords)


def require(modules: Sequence[str]) -> None:
    if missing := [module for module in modules if importlib.util.find_spec(module) is None]:
        raise UfaError(_lacking(missing))


def preload(name: str) -> None:
    pkgutil.resolve_name(name)


def _lacking(modules: Sequence[str]) -> str:
    return tr(
        "This needs {packages}, which QGIS does not ship. Run Set Up Dependencies, in the "
        "toolbox under Urban Functional Areas, to install it.",
        packages=", ".join(PACKAGE_NAMES.get(module, module) for module in modules),
    )
