class Error(Exception):
    """The base of all that this package raises."""


class InputError(Error):
    """A case, an argument or a directory is at fault; the program's exit status 2."""


class RunFailed(Error):
    """Exit status 1. The results from before the failure can be loaded."""


class Stopped(Error):
    """Exit status 75: a signal or `checkpoint.walltime` stopped the run, and `resume=True` goes on."""
