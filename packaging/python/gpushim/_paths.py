"""Where the package's headers, libraries and command are."""

from pathlib import Path


def get_prefix() -> str:
    """The folder with bin/, include/, lib/ and share/, as CMAKE_PREFIX_PATH takes it."""
    return str(Path(__file__).absolute().parent)


def get_include() -> str:
    """The folder with gpushim.h."""
    return str(Path(get_prefix(), "include"))


def get_library_dir() -> str:
    """The folder for -lgpushim, and for the run path of what links it."""
    return str(Path(get_prefix(), "lib"))


COMMAND = Path(get_prefix(), "bin", "gpushim")
