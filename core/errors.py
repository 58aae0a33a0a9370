"""The errors that reach users as messages. Anything else is a bug."""

from ufa.core.i18n import tr


class UfaError(Exception):
    """Something the user can put right. The message names the cause and what to change."""


class NoHeightsError(UfaError):
    def __init__(self) -> None:
        super().__init__(
            tr(
                "The model learnt from building heights, and these buildings have none. Set "
                "HEIGHT_FIELD or FLOORS_FIELD, or use a model that was fitted without heights."
            )
        )


class NoLabelledTripsError(UfaError):
    def __init__(self) -> None:
        super().__init__(tr("Too few labelled units have trips. Label units where taxis stop."))


class CancelledError(Exception):
    """The user pressed Cancel."""
