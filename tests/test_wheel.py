import json
import os
import site
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tectum.files.media import describe, read_sound

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
def test_the_demo_runs_from_the_wheel_outside_the_checkout(tmp_path):
    """The new environment borrows this one's libraries, but not its Tectum or its caches."""
    pytest.importorskip("build", reason="needs the dev extra")
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True)
    wheel = next(tmp_path.glob("*.whl"))
    sources = {
        file.relative_to(ROOT).as_posix()
        for file in ROOT.glob("tectum/**/*.*")
        if "__pycache__" not in file.parts
    }
    assert sources <= set(zipfile.ZipFile(wheel).namelist())

    venv.create(tmp_path / "venv")
    paths = sysconfig.get_paths("venv", {"base": tmp_path / "venv"})
    python = Path(paths["scripts"], Path(sys.executable).name)
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel], check=True
    )
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    home = tmp_path / "home"
    home.mkdir()

    def output_of(*command):
        environment = os.environ | {
            "HOME": str(home),
            "XDG_CACHE_HOME": str(home / ".cache"),
            "PYTHONPATH": "",
        }
        return subprocess.run(
            command, cwd=home, env=environment, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    assert output_of(python, "-c", "import tectum; print(tectum.__file__)").startswith(paths["purelib"])
    assert (
        json.loads(output_of(Path(paths["scripts"], "tectum"), "demo", "--json"))["mean"]["gaze_on_target"]
        > 0.7
    )
    assert describe(home / "demo.mp4") == (pytest.approx(30, abs=0.1), 2, True)
    assert read_sound(home / "demo.mp4").std() > 0.005
