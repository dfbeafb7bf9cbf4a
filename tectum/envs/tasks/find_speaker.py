"""Look at whoever is speaking."""

import math
from collections.abc import Sequence

import numpy as np

from tectum.body.base import Info
from tectum.body.observation import STEP_S
from tectum.envs.tasks.base import RoomTask, Score, explain_missing, mean_or_nan

ON_TARGET_DEG = 5.0
GRACE_S = 0.8


class FindSpeaker(RoomTask):
    """People in a room take turns to speak, and the robot should look at whoever does.

    Scenes: `easy`, `standard` (the default), `hard`, `party`, or a scene file.

    `info["gaze_error_deg"]` is the angle from the camera's axis to the head of the current talker: in an
    overlap the later one, in a pause the last one, and before anyone has spoken the first to come. A
    loudspeaker never counts, and in a room with no talker the angle is 0.
    `info["speech_time_s"]` is the time since that turn began, or -1.0 in silence.

    The reward is 1 for a step of speech with the gaze within 5°, and otherwise 0. The score is the share
    of steps, from 0.8 s into each turn, with the gaze within 5°.
    """

    def judge(self) -> tuple[float, Info]:
        talker, turn = self.cast.conversation.speaker, self.cast.conversation.turn
        error = math.degrees(self.world.gaze_angle(talker.position)) if talker else 0.0
        speech_time = round((self.world.steps - turn.start) * STEP_S, 2) if turn else -1.0
        reward = float(turn is not None and error <= ON_TARGET_DEG)
        return reward, {"gaze_error_deg": error, "speech_time_s": speech_time}

    def score(self, infos: Sequence[Info]) -> Score:
        """Both figures are NaN if no turn lasted long enough to be scored."""
        errors = np.array([info["gaze_error_deg"] for info in infos if info["speech_time_s"] >= GRACE_S])
        figures = {
            "gaze_on_target": mean_or_nan(errors <= ON_TARGET_DEG),
            "median_error_deg": float(np.median(errors)) if len(errors) else math.nan,
        }
        return explain_missing(figures, f"no talker spoke for {GRACE_S} s")
