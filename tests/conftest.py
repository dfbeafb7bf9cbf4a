import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

# A background job starts with Ctrl-C ignored, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# No test reaches the internet. Those that need YuNet take the `yunet` fixture, and the rest do without.
os.environ["TECTUM_MODELS"] = str(Path(__file__).parent / "no models")

settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption(
        "--data",
        type=Path,
        default=os.environ.get("TECTUM_DATA"),
        help="the folder of real faces, voices and head responses (or set TECTUM_DATA)",
    )


@pytest.fixture(scope="session")
def data(request):
    folder = request.config.getoption("--data")
    if folder is None or not folder.is_dir():
        pytest.skip("needs the real data sets: give their folder with --data or TECTUM_DATA")
    return folder.resolve()


@pytest.fixture
def yunet(data, monkeypatch):
    from tectum.agents.face_finders import yunet_model

    monkeypatch.setenv("TECTUM_MODELS", str(data / "models"))
    yunet_model.cache_clear()
    yield
    yunet_model.cache_clear()
