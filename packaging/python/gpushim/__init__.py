"""Where libgpushim's headers and libraries are, for building extensions. Importing this loads nothing."""

from pathlib import Path

__all__ = ["get_include", "get_library_dir", "get_prefix"]


def get_prefix() -> str:
    """The folder with bin/, include/, lib/ and share/, as CMAKE_PREFIX_PATH takes it."""
    return str(Path(__file__).absolute().parent)


def get_include() -> str:
    """The folder with gpushim.h."""
    return str(Path(get_prefix(), "include"))


def get_library_dir() -> str:
    """The folder for -lgpushim, and for the run path of what links it."""
    return str(Path(get_prefix(), "lib"))
