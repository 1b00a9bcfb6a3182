"""Puts the tree that `make` stages into the wheel's package."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

STAGED_FOLDERS = ("bin", "include", "lib", "share")
FOR_THE_COMMAND = ("man", "bash-completion", "fish", "zsh")


# The number of type parameters differs between releases of hatchling.
class StagedTreeHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            sys.exit("gpushim cannot be installed with -e, since its libraries are compiled.")
        # `make dist` sets this, once it has staged a tree for that platform and checked it.
        staged_for = os.environ.get("WHEEL_STAGED_FOR")
        if not staged_for:
            stage(self.root)
        build_data["tag"] = f"py3-none-{staged_for or 'linux_' + platform.machine()}"
        build_data["pure_python"] = False

        staged, copy = Path(self.root, "build"), Path(self.root, "build", "wheel")
        shutil.rmtree(copy, ignore_errors=True)
        for folder in STAGED_FOLDERS:
            shutil.copytree(staged / folder, copy / folder)
        for link in (path for path in (staged / "lib").rglob("*") if path.is_symlink()):
            replace_link(copy / link.relative_to(staged), os.readlink(link))
        build_data["force_include"][str(copy)] = "gpushim"
        # A Python script in its place would lose an ignored SIGPIPE, since Python's start-up ignores that too.
        build_data["shared_scripts"][str(copy / "bin" / "gpushim")] = "gpushim"
        # man and the shells look for these beside the command's bin/.
        for folder in FOR_THE_COMMAND:
            shutil.rmtree(copy / "share" / folder)
            build_data["shared_data"][str(staged / "share" / folder)] = f"share/{folder}"


def compiler() -> list[str]:
    return shlex.split(os.environ.get("CC") or "cc")


def stage(root: str) -> None:
    if sys.platform != "linux":
        sys.exit("gpushim runs only on Linux.")
    tools = (os.environ.get("CARGO", "cargo"), "make", compiler()[0])
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        sys.exit(f"Building gpushim needs Rust, make and a C compiler, but PATH lacks {', '.join(missing)}.")
    if subprocess.run(["make", "all"], cwd=root, check=False).returncode != 0:
        sys.exit("Building gpushim failed; make's messages are above.")


def replace_link(path: Path, target: str) -> None:
    """A wheel cannot hold a link, and a copy would give a process two instances of the library."""
    path.unlink()
    if path.parent.name == "lib":
        # This name is for the linker, which takes a script.
        path.write_text(f"INPUT({target})\n")
        return
    # The simulator's names are for dlopen, which an empty library answers through what it depends on.
    empty = ["-shared", "-nostdlib", "-x", "c", os.devnull, "-x", "none"]
    names = f"-Wl,-soname,{path.name},-rpath,$ORIGIN,--no-as-needed"
    subprocess.run([*compiler(), *empty, names, target, "-o", path.name], cwd=path.parent, check=True)
