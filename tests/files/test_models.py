"""Fetching a pretrained model, from a server on loopback."""

import hashlib
import logging
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tectum import Agent, TectumError, load_rig
from tectum.agents.face_finders import yunet_model
from tectum.files import models

WEIGHTS = b"weights" * 1000
MODEL = models.PretrainedModel("maker/finder", "abc", "finder.onnx", hashlib.sha256(WEIGHTS).hexdigest())
REAL = load_rig("nao-v6").changed({"real": True})


@pytest.fixture
def hub(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            server.answering.wait()
            self.send_response(200 if server.content else 404)
            self.end_headers()
            self.wfile.write(server.content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.content, server.answering = [], WEIGHTS, threading.Event()
        server.answering.set()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("TECTUM_MODELS")
        yunet_model.cache_clear()
        yield server
        server.answering.set()
        server.shutdown()
        yunet_model.cache_clear()


def test_a_model_is_fetched_once_and_again_if_its_copy_is_damaged(hub, tmp_path):
    assert [models.read_model(MODEL, tmp_path / "cache") for _ in range(2)] == [WEIGHTS] * 2
    assert hub.asked == ["/maker/finder/resolve/abc/finder.onnx"]
    (tmp_path / "cache" / MODEL.file).write_bytes(WEIGHTS[:-1])
    assert models.read_model(MODEL, tmp_path / "cache") == WEIGHTS


@pytest.mark.parametrize(("content", "cause"), [(b"<html>Log in", "is not the model"), (b"", "HTTPError")])
def test_what_is_not_the_model_is_not_kept(hub, tmp_path, content, cause):
    hub.content = content
    with pytest.raises(TectumError, match=cause):
        models.read_model(MODEL, tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_server_that_does_not_answer_is_not_waited_for(hub, tmp_path, monkeypatch):
    hub.answering.clear()
    monkeypatch.setattr(models, "_PATIENCE_S", 0.05)
    with pytest.raises(TectumError, match="no answer in time"):
        models.read_model(MODEL, tmp_path)


def test_a_folder_of_models_is_only_read(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("TECTUM_MODELS", str(tmp_path))
    for content, cause in (None, "is missing"), (b"other", "not the published model"):
        if content:
            (tmp_path / MODEL.file).write_bytes(content)
        with pytest.raises(TectumError, match=cause):
            models.read_model(MODEL, tmp_path / "cache")
    (tmp_path / MODEL.file).write_bytes(WEIGHTS)
    assert models.read_model(MODEL, tmp_path / "cache") == WEIGHTS
    assert not hub.asked


def test_only_a_real_rig_asks_for_yunet_and_one_line_says_if_it_cannot_be_had(
    hub, caplog, tmp_path, monkeypatch
):
    monkeypatch.setattr("tectum.agents.face_finders.cache_folder", lambda: tmp_path)
    assert Agent.newborn().face_finder == "innate"
    assert Agent.newborn(REAL, config={"retina.faces": "Innate"}).face_finder == "innate"
    assert not hub.asked
    caplog.clear()
    with caplog.at_level(logging.WARNING):
        assert [Agent.newborn(REAL).face_finder for _ in range(2)] == ["innate"] * 2
    (line,) = caplog.messages
    assert "not YuNet" in line and "\n" not in line


def test_yunet_itself_is_fetched_and_runs(hub, data, tmp_path, monkeypatch):
    monkeypatch.setattr("tectum.agents.face_finders.cache_folder", lambda: tmp_path)
    hub.content = (data / "models" / models.YUNET.file).read_bytes()
    assert Agent.newborn(REAL).face_finder == "yunet"
