"""Errors and warnings. A message says what, where and what to do, and never quotes a person's words."""


class PhqlabError(Exception):
    """A problem that the user can fix. The command line prints its message and exits with 2."""


class InputError(PhqlabError, ValueError):
    """A file, table or option cannot be used as it is."""


class SetupError(PhqlabError):
    """Weights, a device or a setting cannot be used, whatever the input."""


class MissingExtraError(PhqlabError, ImportError):
    """An optional part of phqlab is not installed."""


class PhqlabWarning(UserWarning):
    """The work went on, but the user should know something about its input or result."""
