"""The errors that reach users as messages. Anything else is a bug."""


class UfaError(Exception):
    """Something the user can put right. The message names the cause and what to change."""


class CancelledError(Exception):
    """The user pressed Cancel."""
