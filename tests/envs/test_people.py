import cv2
import numpy as np
import pytest
from rooms import looking_at, room, sound_of, steps

from tectum.envs.people.face import AnimatedFace, poster_picture
from tectum.envs.people.looks import Looks
from tectum.envs.people.portrait import find_landmarks


@pytest.mark.parametrize(("skin_tone", "distance"), [(0, 1), (1, 1), (0, 4)])
def test_lips_move_with_their_own_speech_and_with_no_one_elses(skin_tone, distance):
    seen, unseen = {"distance_m": distance, "face": 2, "skin_tone": skin_tone}, {"azimuth_deg": 90}
    talking = room({"talkers": [seen | {"turns_s": [[0, 3]]}, unseen | {"turns_s": [[3, 5]]}]})
    silent = room({"talkers": [seen | {"turns_s": []}, unseen | {"turns_s": []}]})
    change, loudness = [], []
    for _ in range(125):
        obs, twin = (steps(task, 1)[0][0] for task in (talking, silent))
        mouth = talking.world.people[0].position - [0.09, 0, 0.075]
        column, row = np.round(talking.world.view.pixel_of(mouth)).astype(int)
        half = round(8 / distance)
        around = np.s_[row - half : row + half, column - half : column + half]
        change.append(abs(obs["image"][around].astype(int) - twin["image"][around]).mean())
        loudness.append(obs["audio"].std())
    assert np.corrcoef(change[:73], loudness[2:75])[0, 1] > 0.5  # lips lead their sound
    assert max(change[:75]) > 2 and max(change[80:]) < 0.1


def test_silent_people_blink_and_sway():
    task = room({"talkers": [{"distance_m": 0.5, "face": 2, "skin_tone": 0.1, "turns_s": []}]})
    person, places, whites = task.world.people[0], [], []
    for _ in range(300):
        image = steps(task, 1)[0][0]["image"]
        column, row = np.round(task.world.view.pixel_of(person.position)).astype(int)
        whites.append((image[row - 14 : row + 14, column - 40 : column + 40, 2] > 90).sum())
        places.append(person.position)
    shut = np.array(whites) == 0
    assert 2 <= np.count_nonzero(np.diff(shut.astype(int)) == 1) <= 6 and shut.mean() < 0.08
    assert 0.01 < np.ptp(places, axis=0).max() < 0.04


def test_the_seed_varies_faces_and_skin_tones():
    looks = [Looks.draw(seed) for seed in range(20)]
    brightness = [person.skin.mean() for person in looks]
    assert min(brightness) < 80 and max(brightness) > 190
    assert len({AnimatedFace(person).texture.texels.tobytes() for person in looks}) == 20


def test_skin_tone_changes_colours_and_nothing_else():
    dark, light = (room({"crowd": {"count": 1, "azimuth_deg": 0, "skin_tone": tone}}) for tone in (0, 1))
    seen = [steps(task, 50, looking_at(task, task.world.people[0].home))[0] for task in (dark, light)]
    assert np.array_equal(*map(sound_of, seen))
    assert np.array_equal(dark.world.drawing.nearness, light.world.drawing.nearness)
    assert 2.5 * seen[0][-1]["image"][118:124, 158:162].mean() < seen[1][-1]["image"][118:124, 158:162].mean()


def test_a_person_can_be_moved_hidden_and_made_to_speak():
    task = room()
    person = task.world.add_person(task.world.place(1, 0, 2), face=1)
    empty = steps(task, 1)[0][0]["image"]
    person.move_to(task.world.place(0, 0.2, 1.5))
    assert (steps(task, 1)[0][0]["image"] != empty).mean() > 0.05
    person.show(False)
    person.say(np.sin(np.arange(1000, dtype=np.float32)) / 10)
    observations = steps(task, 2)[0]
    assert np.array_equal(observations[-1]["image"], empty)
    assert sound_of(observations).std() > 0.02 and not person.speaking


@pytest.mark.parametrize(("scale", "left", "top"), [(1.0, 10, 20), (2.5, 60, 0)])
def test_a_face_is_found_wherever_it_is_in_a_portrait(scale, left, top):
    poster = cv2.resize(poster_picture(Looks.draw(40, 0.7), (200, 200, 200)), None, fx=scale, fy=scale)
    picture = cv2.copyMakeBorder(poster, top, 40, left, 5, cv2.BORDER_REPLICATE)
    truth = np.array([(160, 168), (224, 168), (192, 236)]) / 3 * scale + (left, top)
    assert np.array(find_landmarks(picture)) * picture.shape[1::-1] == pytest.approx(truth, abs=2 * scale)
    assert find_landmarks(np.full((90, 70, 3), 99, np.uint8)) is None


def test_faces_are_found_in_real_portraits(data):
    paths = sorted((data / "portraits").glob("*.jpg"))
    found = np.array([find_landmarks(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)) for path in paths])
    assert abs(found - [(0.42, 0.45), (0.58, 0.45), (0.5, 0.6)]).max() < 0.04


def test_at_a_party_people_face_the_speaker_and_listeners_move_their_mouths_and_heads():
    task = room({"base": "party", "crowd.gestures_per_min": 60})
    turned, gestures = [], set()
    for _ in range(200):
        steps(task, 1)
        speaker = task.cast.conversation.speaker
        for person in task.world.people:
            if person is not speaker and not person.speaking:
                line = speaker.position - person.position
                turned.append(person.facing @ line / np.linalg.norm(line) > 0.9)
                opening, spread, nod = person._expression
                gestures |= {
                    name
                    for name, does in dict(
                        nod=nod > 0.05, smile=spread > 0.9, chew=spread < -0.3 < 0.2 < opening
                    ).items()
                    if does
                }
    assert np.mean(turned) > 0.75
    assert gestures == {"nod", "smile", "chew"}
