"""The limit on a process's open files."""

from contextlib import suppress


def allow_many_files() -> None:
    """An open guide holds some seventy mapped files, and the usual limit is 1,024."""
    with suppress(ImportError, ValueError):  # not on Windows; macOS may refuse
        import resource

        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
