"""Failures that users can act on. They are shown as one message, without a traceback."""


class MtgraphError(Exception):
    """Says what is wrong, where, and what to do about it."""

    exit_status = 1


class UsageError(MtgraphError):
    """The config or the command line is wrong."""

    exit_status = 2


class DataError(MtgraphError):
    """A corpus or a model cannot be used as it is."""


class GateError(MtgraphError):
    """A model is not good enough."""

    exit_status = 3


class TransientError(MtgraphError):
    """Trying again may work, as after a dropped connection."""

    exit_status = 75  # EX_TEMPFAIL
