"""What the parts of the agent pass to each other. They share nothing else.

Directions are radians in the body frame, whose origin is the neck.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tectum.arrays import Floats, Pixels
from tectum.body.geometry import direction_of
from tectum.body.observation import Observation

LONG_AGO_S = 1000.0
TALKING_DISTANCE_M = 1.75  # where a voice is taken to be, until a face is seen there
SATED = 0.7  # the satiation from which a goal is not worth going after
_NEAR_M = 0.4
BAND_EDGES_HZ = (100, 500, 1200, 2500, 4500, 7000)
# From log red, green and blue to brightness, red against green, and yellow against blue.
OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [0.71, -0.71, 0.0], [0.41, 0.41, -0.82]], np.float32)


class Box(NamedTuple):
    """A thing's centre and whole extent in the picture, in pixels."""

    column: float
    row: float
    width: float
    height: float

    def scaled(self, scale: float) -> "Box":
        """The same in a picture that is so many times as large."""
        column, row, width, height = self
        return Box((column + 0.5) * scale - 0.5, (row + 0.5) * scale - 0.5, width * scale, height * scale)


class SpeakerCues(NamedTuple):
    """How a candidate's lips and the sound at its place have gone together."""

    lips: float = 0.0  # smoothed lip motion, 0 to 1
    synchrony: float = 0.0  # of its lips with the voice, −1 to 1
    sound: float = 0.0  # the auditory map's activity at the candidate
    speaking: bool = False  # it is both seen and heard to speak
    adaptation: float = 0.0  # 0 to 1: how long it has been speaking
    moved_s: float = LONG_AGO_S  # since its lips last moved as in speech
    heard_s: float = LONG_AGO_S  # since a sound last came from there
    spoke_s: float = LONG_AGO_S  # since the voice was last its own
    read_s: float = 0.0  # for how long its lips have been seen to be still, without a break
    cleared_s: float = LONG_AGO_S  # since that was long enough to show that it was not speaking
    speech: float = 0.0  # 0 to 1: how surely it is speaking. It is `speaking` above a half


class Valuation(NamedTuple):
    """What IDRA makes of a candidate."""

    value: float = 0.0  # 0 to 1, all told
    thing: int | None = None  # the number of the thing that it is known as
    traced: bool = False  # it has stayed in view since it was last recognised
    known_s: float = 0.0  # for how long it has been in view as that thing
    novelty: float = 0.0  # 1 if it may draw the gaze for its own sake
    satiation: float = 0.0  # grows while it is looked at; at 1 the agent has had enough
    named: float = 0.0  # 0 to 1: its name has just been heard
    activations: Floats | None = None  # at its latest glimpse
    glimpsed_step: int = 0
    learned: float = 0.0  # the value of its looks
    instinct: float = 0.0  # the instincts' liking for its looks
    word: float | None = None  # the value of what it last said
    word_step: int = 0


class Candidate(NamedTuple):
    """The one record of a head or object that is in view or remembered. Each part adds what it knows."""

    identity: int  # the retina's own number, kept while it tracks or remembers the thing
    position: (
        Floats  # metres in the body frame: a face's distance is from its size, an object's from parallax
    )
    box: Box | None  # None when out of view
    unseen_s: float = 0.0  # since it was last in view
    watched_s: float = 0.0  # for how long its motion has been measured, in all
    face: float = 0.0  # 0 to 1: how like a face it is
    salience: float = 0.0  # 0 to 1: how well it stands out as an object
    animacy: float = 0.0  # 0 to 1: whether it has moved by itself, as a person does and a poster does not
    yaw: float = 0.0  # roughly how far a face is turned to the picture's right
    lip_motion: float | None = None  # 0 at rest to about 1 in speech; None where this picture does not tell
    mouth_opening: float | None = None  # 0 at rest to about 1 wide open; None likewise
    # Since the last picture, in usual movements: the lower lip, chin and upper lip downwards, the corners
    # outwards, and the gain in darkness and in contrast between the lips. None likewise.
    articulation: Floats | None = None
    mouth_hidden: bool = False  # it is covered, or in profile
    still_s: float = LONG_AGO_S  # since it was seen to come or, if it is an object, to move
    figure: Pixels | None = None  # an object's outline: 255 on it and 0 on its ground, stretched over the box
    clear: bool = False  # whole, sharp and outlined in this picture, and so fit to learn from
    resembles: int | None = None  # the thing that a guided search took it for; `salience` says how surely
    unranged: bool = False  # it looks large enough to be near, and no turn of the head has yet told
    cues: SpeakerCues = SpeakerCues()
    valuation: Valuation = Valuation()

    @property
    def direction(self) -> tuple[float, float]:
        """Azimuth and elevation."""
        return direction_of(self.position)

    @property
    def near(self) -> bool:
        """About within an arm's length."""
        return math.hypot(*self.position.tolist()) < _NEAR_M

    @property
    def shown(self) -> float:
        """1 as it comes or moves, and 0 once it has been still for a few seconds."""
        return max(1 - self.still_s / 5, 0.0)


Candidates = tuple[Candidate, ...]


class HandSighting(NamedTuple):
    """A line of sight on which the tip of an arm was seen. A right arm's is mirrored to a left arm's."""

    posture: Floats  # as it was felt then
    eye: Floats
    ray: Floats  # a unit vector


class Voice(NamedTuple):
    """A sound from one direction."""

    azimuth: float
    elevation: float
    strength: float  # 0 to 1


class Heard(NamedTuple):
    """What hearing makes of one step."""

    voices: tuple[Voice, ...] = ()  # what draws attention, strongest first
    loudest: Voice | None = None  # the strongest, even if it is being ignored
    loudness: float = 0.0  # 0 in steady noise, about 1 in clear speech
    steadiness: float = 1.0  # 0 in mid-saccade, when nothing is heard
    microphones: int = 0  # how many tell something of their own. With fewer than two, sound has no direction
    bands: Floats | None = None  # the log power between each two of BAND_EDGES_HZ
    held: float = 0.0  # 0 to 1: how far it holds its notes. Measured only where sound has no direction

    @property
    def presence(self) -> float:
        """0 to 1: how surely something is sounding."""
        return max(min(3 * self.loudness, 1.0), self.loudest.strength if self.loudest else 0.0)


class Ignoring(NamedTuple):
    """Ignore a voice's place more, or with a negative rate less."""

    voice: Voice
    rate: float


class HearingLesson(NamedTuple):
    """What sight tells hearing."""

    source: Floats | None = None  # the point that the present voice comes from
    ignoring: tuple[Ignoring, ...] = ()


class Place(NamedTuple):
    """A direction that draws the gaze, whatever is there."""

    azimuth: float
    elevation: float
    drive: float


class Bias(NamedTuple):
    """What attention adds to the integration map's input."""

    candidates: tuple[float, ...] = ()  # at each candidate's place
    places: tuple[Place, ...] = ()
    everywhere: float = 0.0  # a speaker could be anywhere
    hushed_s: float = LONG_AGO_S  # since anyone spoke


class Maps(NamedTuple):
    """Activity from 0 to about 1, laid out like a panorama: top row highest, first column leftmost."""

    visual: Floats
    auditory: Floats
    integration: Floats


class Focus(NamedTuple):
    """Where the integration map peaks."""

    azimuth: float
    elevation: float
    distance: float
    confidence: float  # the map's output there
    priority: float  # its input there, above what every place gets
    identity: int | None  # of the candidate there, if there is one


class Moment(NamedTuple):
    """One step, as the instincts get it."""

    obs: Observation
    candidates: Candidates
    attended: int | None  # the identity that the gaze rests on
    heard: int | None  # the identity that the sound comes from
    coincidence: float  # 0 to 1: a face and a voice together at `attended`
    voice: float  # 0 to 1: sound above the background
    source: Voice | None = None  # the strongest sound
    answered: float = 0.0  # 0 to 1: the world has just answered a movement of its arm


class Sought(NamedTuple):
    """A thing that the retina should search for."""

    thing: int
    views: Pixels  # (views, rows, columns, 4): RGB, and the figure as opacity


class Appraisal(NamedTuple):
    """IDRA's output."""

    categories: (
        Floats  # activations for what is attended and heard, and how a face is turned; each in its place
    )
    relevance: float = 0.0  # the stronger of the instincts' signal and the learned one
    instinct: float = 0.0  # the instincts' signal alone
    body: Floats | None = None  # activations for the body's state, while a hand holds something
    sought: tuple[Sought, ...] = ()  # the most wanted first
    surprise: float = 0.0  # the rise, in this step, of what is felt and of the value of what comes
    wanted: float = 0.0  # the value of the best thing that it knows, and has not had enough of
    founded: tuple[int, ...] = ()  # the places in `categories` that have just been given to new ones
    vivid: float = 0.0  # the part of `instinct` that comes from the looks of what is in view
    held_s: float = 0.0  # for how long a hand has held something
    answered_arm: int | None = None  # the one that earned `surprise`, if that is the world's answer to it


class Situation(NamedTuple):
    """What a policy chooses from."""

    obs: Observation
    candidates: Candidates
    focus: Focus | None
    unplaced: float  # the input that every place of the integration map gets: something is there, but where?
    appraisal: Appraisal
    learning: bool
    hand: HandSighting | None = None
    attended: Candidate | None = None  # at the focus
    hushed_s: float = LONG_AGO_S  # since anyone spoke


def vivid_share(image: Pixels, saturation: float) -> float:
    """Of a sample of a picture's pixels, those that are as saturated as this and are not dark."""
    sample = cv2.resize(image, (40, 30), interpolation=cv2.INTER_NEAREST_EXACT)
    least = np.array([0, 255 * saturation, 50])
    return cv2.mean(cv2.inRange(cv2.cvtColor(sample, cv2.COLOR_RGB2HSV), least, np.full(3, 255.0)))[0] / 255


def identified(candidates: Candidates, identity: int | None) -> Candidate | None:
    return next((each for each in candidates if each.identity == identity), None)
