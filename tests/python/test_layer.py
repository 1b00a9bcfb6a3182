import json
import subprocess

import gpushim
import pytest
from driver import SIZE

COMMAND = f"{gpushim.get_prefix()}/bin/gpushim"


def test_the_version_is_the_commands():
    assert subprocess.check_output([COMMAND, "--version"], text=True).split()[1] == gpushim.__version__


def test_importing_and_asking_load_nothing(python):
    assert (
        python(
            "import gpushim; print(gpushim.is_active(), '/lib/libgpushim' in open('/proc/self/maps').read())"
        )
        == "False False\n"
    )


def test_enable_turns_the_layer_on_and_may_be_repeated(python):
    script = "import gpushim, driver; print(gpushim.enable(), driver.download(), gpushim.enable())"
    assert python(script) == python(script, COMMAND, "run") == f"True (True, {SIZE}) True\n"
    assert python("import driver; print(driver.download())") == "(False, 0)\n"


def test_too_late_it_says_what_to_move(python, tmp_path):
    (tmp_path / "cupy.py").write_text("import ctypes; ctypes.CDLL('libcuda.so.1')")
    said = python("import cupy, gpushim\ntry: gpushim.enable()\nexcept gpushim.Error as error: print(error)")
    assert "above `import cupy`" in said


def test_with_no_driver_it_says_so_and_changes_nothing(python):
    script = "import gpushim, os; before = dict(os.environ); print(gpushim.enable(), before == os.environ)"
    said = python(script, GPUSHIM_LIBCUDA="/nowhere")
    assert "there is no driver layer" in said and said.endswith("False True\n")


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_a_pools_workers_get_the_layer_and_are_in_the_report(python, tmp_path, method):
    script = f"""
import multiprocessing, driver, gpushim
if __name__ == "__main__":
    gpushim.enable(report=True)
    with multiprocessing.get_context({method!r}).Pool(2, maxtasksperchild=1) as pool:
        print(pool.map(driver.download, range(3), 1))
    print(gpushim.report())"""
    for launcher in [], [COMMAND, "run", "--report-file", "report.json"]:
        said = python(script, *launcher, TMPDIR=str(tmp_path))
        assert said.startswith(f"{[(True, SIZE)] * 3}\ngpushim report for 3 x python")
        assert "sped up 12.0 MiB of copies" in said
        assert not list(tmp_path.glob("gpushim-report-*"))
    assert json.loads((tmp_path / "report.json").read_text())["sped_up_copy_bytes"] == 3 * SIZE


def test_the_extension_adds_a_magic_that_prints_the_report(python):
    script = """
import driver, IPython
shell = IPython.InteractiveShell.instance()
shell.run_line_magic("load_ext", "gpushim")
driver.download()
shell.run_line_magic("gpushim", "")"""
    assert "sped up 4.0 MiB of copies" in python(script, IPYTHONDIR=".")


def test_a_report_that_is_not_kept_is_an_error():
    with pytest.raises(gpushim.Error, match=r"enable\(report=True\)"):
        gpushim.report()
