"""Errors that a user can cause. Each message names the cause and the mend."""


class NextstopError(Exception):
    """Base of every error that a user can cause."""


class InputError(NextstopError):
    """A file or a frame cannot be imported."""


class RequestError(NextstopError):
    """An argument cannot be used as given."""


class ConflictError(RequestError):
    """A change was meant for a revision of a plan that is no longer the latest."""


class NoPlanError(RequestError):
    """A visitor has no saved plan, or a link shares none."""


class GuideError(NextstopError):
    """A guide's folder is missing, damaged, unwritable or of a newer format."""


class UnavailableError(NextstopError):
    """The event log cannot be used for now: its disk is full, or its database is down. Trying again later may work."""
