"""Failures that the command line reports as one message and an exit code."""

UNTESTABLE = 125  # On this exit code, `git bisect run` skips the commit.


class OffbenchError(Exception):
    """Something went wrong that the user can act on. The message says what to do."""

    exit_code = 1


class UsageError(OffbenchError):
    """Bad usage, or an input that can't be read."""

    exit_code = 2


class DeviceUnavailableError(OffbenchError):
    """The device that was asked for is not there."""

    exit_code = 3
