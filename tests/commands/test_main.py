import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wakebench.commands.arguments import parse_arguments
from wakebench.commands.main import COMMANDS, main


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0~"), min_size=1))
def test_a_path_needs_no_quoting(name):
    arguments = parse_arguments(["seed=1,2", f"out={name}", "-m"], ["out"])
    assert (arguments.named_paths, arguments.overrides, arguments.multirun) == ({"out": Path(name)}, ["seed=1,2"], True)


def test_a_file_whose_name_looks_like_a_setting_is_a_path(tmp_path):
    (tmp_path / "date=2024").touch()
    arguments = parse_arguments([str(tmp_path / "date=2024"), "~model.neck", "a=" + "b" * 999], [])
    assert (arguments.paths, len(arguments.overrides)) == ([tmp_path / "date=2024"], 2)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_fits_a_screen_and_imports_nothing_heavy(command):
    script = (
        f"import sys, wakebench.commands.main as m; m.main([{command!r}, '--help']); assert 'numpy' not in sys.modules"
    )
    lines = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert "wakebench" in "".join(lines) and len(lines) <= 24 and max(map(len, lines)) <= 120


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["predikt"], "neither a command nor a setting"),
        (["--fast"], "Unknown option --fast"),
        (["out="], "names no path"),
        (["--config-dir", "nowhere"], "'nowhere' is not one"),
        (["report", "nowhere"], "nowhere holds no runs"),
        (["doctor", "seed=1"], "doctor takes only"),
    ],
)
def test_a_mistake_gets_one_line(words, message, capsys):
    assert main(words) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_doctor_runs_the_ops_and_models(capsys):
    assert main(["doctor", "device=cpu"]) == 0
    printed = capsys.readouterr().out
    assert "model=cascade" in printed and "bundled detector" in printed


@pytest.mark.parametrize("words", [["doctor"], ["data=tiny"]])
def test_a_missing_libgl_is_explained(words, tmp_path, run_wakebench):
    (tmp_path / "cv2.py").write_text("raise ImportError('libGL.so.1: cannot open shared object file')")
    done = run_wakebench(*words, cwd=tmp_path, PYTHONPATH=str(tmp_path))
    assert done.returncode == 1
    assert "apt-get install libgl1" in done.stdout + done.stderr and "Traceback" not in done.stderr
