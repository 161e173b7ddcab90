"""What the package raises."""


class PerfhostError(Exception):
    """A run has failed. The message is that of the command line."""


class UsageError(PerfhostError):
    """The pipeline or its arguments are wrong; the command line exits 2."""


class NoRecordsError(PerfhostError):
    """An input can be read, but holds no record."""


class PerfhostWarning(UserWarning):
    """A warning of a run on Dask, whose DataFrame has no place for diagnostics."""
