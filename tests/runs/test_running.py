import threading

import numpy as np
import pandas as pd
import pytest
import toys

import tectum
from tectum import Agent, TectumError
from tectum.files.media import describe


def test_every_episode_starts_from_the_same_agent():
    together = tectum.run("toys:Lamp", agent="toys:Drifter", phase="learn", episodes=3, seed=5)
    alone = tectum.run(toys.Lamp, agent=toys.Drifter, phase="learn", seed=7)
    assert list(pd.DataFrame(together)["seed"]) == [5, 6, 7]
    assert together[2]["error"] == alone[0]["error"]


@pytest.mark.parametrize("keywords", [{}, {"phase": "learn", "frozen": True}])
def test_a_test_and_a_frozen_agent_learn_nothing(keywords):
    (row,) = tectum.run("toys:Lamp", agent="toys:Drifter", **keywords)
    assert row["error"] == pytest.approx(abs(row["place"]))


def test_an_agent_given_as_an_object_is_not_changed():
    agent = Agent.newborn()
    rows = tectum.run("toys:Lamp", agent=agent, phase="learn", rig="nao-v5")
    assert rows == tectum.run("toys:Lamp", phase="learn", rig="nao-v5")
    assert agent.steps_lived == 0


def test_an_agent_that_cannot_be_copied_still_runs(caplog):
    agent = toys.Drifter(tectum.load_rig(), 0)
    agent.device = threading.Lock()
    assert tectum.run("toys:Lamp", agent=agent) == tectum.run("toys:Lamp", agent=toys.Drifter)
    assert "only reset" in caplog.text


def test_the_log_has_a_row_for_each_step_and_the_video_a_frame(tmp_path):
    tectum.run("toys:Lamp", episodes=2, seed=3, log=tmp_path / "a.csv", video=tmp_path / "a.mp4")
    log = pd.read_csv(tmp_path / "a.csv", parse_dates=["utc"])
    assert list(log["seed"]) == [3] * 20 + [4] * 20
    assert list(log["time_s"][19:22]) == [0.76, 0.0, 0.04]
    assert {"confidence", "primitive", "HeadYaw_deg", "touch_head", "error", "mark"} < set(log)
    assert str(log["utc"].dt.tz) == "UTC"
    assert set(log["note"]) == {"'=1+1"}
    assert describe(tmp_path / "a.mp4") == (pytest.approx(1.6, abs=0.07), 2, True)


def test_a_failed_run_overwrites_nothing(tmp_path):
    tectum.run("toys:Lamp", agent="random", log=tmp_path / "a.csv")
    old = (tmp_path / "a.csv").read_text()
    with pytest.raises(ZeroDivisionError):
        tectum.run(
            "toys:Lamp", agent="toys:FailsOnSeed2", seed=2, log=tmp_path / "a.csv", video=tmp_path / "a.mp4"
        )
    assert [file.read_text() for file in tmp_path.iterdir()] == [old]


@pytest.mark.parametrize(
    ("task", "keywords", "message"),
    [
        ("find-speker", {}, "did you mean 'find-speaker'"),
        ("toys:Drifter", {}, "not a task"),
        ("toys:Lamp", {"scene": "hard"}, "takes no scene"),
        ("toys:Lamp", {"episodes": 0}, "at least 1"),
        ("toys:Lamp", {"agent": "a.tectum", "log": "a.tectum"}, "also uses that file"),
        ("toys:Lamp", {"agent": toys.Drifter, "settings": {"a": 1}}, "only with Tectum's agent"),
    ],
)
def test_mistakes_are_named(task, keywords, message):
    with pytest.raises(TectumError, match=message):
        tectum.run(task, **keywords)


@pytest.mark.parametrize("seed", [-1, 1.5, "0"])
def test_a_bad_seed_is_named(seed):
    with pytest.raises(tectum.TectumError, match="seed must be at least 0 and a whole number"):
        tectum.run("toys:Lamp", seed=seed)


def test_a_seed_from_numpy_is_the_same_seed():
    assert tectum.run("toys:Lamp", seed=np.int64(2)) == tectum.run("toys:Lamp", seed=2)
