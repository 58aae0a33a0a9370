"""Progress, cancellation and the run's log."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import SupportsInt, TypeVar

from ufa.core.errors import CancelledError
from ufa.core.i18n import tr

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """A stretch of the progress bar. `Progress()` is silent and never cancelled."""

    show: Callable[[float], None] = lambda fraction: None
    log: Callable[[str, bool], None] = lambda text, is_warning: None
    is_cancelled: Callable[[], bool] = lambda: False
    start: float = 0.0
    end: float = 1.0
    # The input that the log's lines are about, where a run reads several.
    subject: str = ""
    # Shared by all parts, and printed in the report.
    notes: list[str] = field(default_factory=list)

    def check(self) -> None:
        if self.is_cancelled():
            raise CancelledError

    def update(self, fraction: float) -> None:
        """Move to `fraction` (0 to 1) of this stretch, or raise if the user has cancelled."""
        self.check()
        self.show(self._on_bar(fraction))

    def part(self, start: float, end: float) -> Progress:
        return replace(self, start=self._on_bar(start), end=self._on_bar(end))

    def quiet(self) -> Progress:
        """The same stretch with no log, for work that is repeated, as in each fold."""
        return replace(self, log=lambda text, is_warning: None, notes=[])

    def over(self, items: Sequence[T]) -> Iterator[T]:
        """Iterate, moving the bar and checking for cancellation at each item."""
        for done, item in enumerate(items):
            self.update(done / len(items))
            yield item

    def steps(self, items: Sequence[T]) -> Iterator[tuple[T, Progress]]:
        """As `over`, with each item's own stretch of the bar."""
        for done, item in enumerate(self.over(items)):
            yield item, self.part(done / len(items), (done + 1) / len(items))

    def info(self, text: str) -> None:
        self._note(text, False)

    def warn(self, text: str) -> None:
        self._note(text, True)

    def dropped(self, count: SupportsInt, reason: str) -> None:
        """Count rows that were left out. `reason` says of what and why: "trips with no time"."""
        if int(count):
            self.info(tr("Dropped {count:,} {reason}.", count=int(count), reason=reason))

    def _note(self, text: str, is_warning: bool) -> None:
        self.notes.append(f"[{self.subject}] {text}" if self.subject else text)
        self.log(self.notes[-1], is_warning)

    def _on_bar(self, fraction: float) -> float:
        return self.start + (self.end - self.start) * fraction
