import numpy as np
import pytest
import soundfile
from recordings import chirps, number_of, numbered_picture, write_recording

from tectum.body.rig import RIGS, Rig
from tectum.errors import TectumError
from tectum.hardware.playback.media_file import MediaFile

PICTURES = [numbered_picture(number) for number in range(40)]
SECONDS = len(PICTURES) / 25
SOUND = chirps(SECONDS, 16_000)


def rig_with(channels, picked=None, mirrored=False):
    places = [[0, 0.02 * number, 0] for number in range(channels)]
    return Rig(
        camera={"horizontal_fov_deg": 60, "mirrored": mirrored},
        microphones={"positions_m": places, "channels": picked},
    )


def play(video, audio=None, channels=2, picked=None, mirrored=False, **keywords):
    with MediaFile(video, rig_with(channels, picked, mirrored), audio, **keywords) as body:
        steps, ended = [body.reset()[0]], False
        while not ended:
            obs, _, _, ended, _ = body.step(np.zeros(0))
            steps.append(obs)
        assert all(obs in body.observation_space for obs in steps)
    return steps[:-1]


def shown(steps):
    return [number_of(obs["image"]) for obs in steps]


def heard(steps):
    return np.concatenate([obs["audio"] for obs in steps], axis=1)


def sound_error(steps, expected=SOUND):
    return np.sqrt(np.mean((heard(steps) - expected)[:, 800:-800] ** 2)) / expected.std()


def test_a_lossless_file_gives_each_frame_and_sample_once(tmp_path):
    steps = play(write_recording(tmp_path / "clean.mkv", PICTURES, SOUND))
    assert shown(steps) == list(range(40))
    assert np.array_equal(heard(steps), SOUND)
    assert all(obs["fresh"].all() for obs in steps)


@pytest.mark.parametrize(
    ("name", "codecs", "rate"),
    [
        ("a.mp4", ("libx264", "aac"), 44_100),
        ("a.MOV", ("libx264", "pcm_s24le"), 96_000),
        ("a.mkv", ("libx264", "flac"), 48_000),
        ("a.webm", ("libvpx-vp9", "libopus"), 48_000),
        ("a.avi", ("mjpeg", "pcm_s16le"), 8_000),
        ("a.avi", ("libx264", "pcm_s16le"), 22_050),
    ],
)
def test_containers_and_codecs_agree(tmp_path, name, codecs, rate):
    steps = play(write_recording(tmp_path / name, PICTURES, chirps(SECONDS, rate), rate=rate, codecs=codecs))
    assert shown(steps) == list(range(40))
    assert sound_error(steps) < 0.1


@pytest.mark.parametrize("channels", [1, 4, 6, 16])
@pytest.mark.parametrize(("rate", "subtype"), [(8_000, "PCM_16"), (44_100, "PCM_24"), (96_000, "FLOAT")])
def test_sound_beside_the_video_keeps_its_channel_order(tmp_path, channels, rate, subtype):
    soundfile.write(tmp_path / "a.wav", chirps(0.4, rate, channels).T, rate, subtype)
    steps = play(write_recording(tmp_path / "a.mkv", PICTURES[:10]), tmp_path / "a.wav", channels)
    assert sound_error(steps, chirps(0.4, 16_000, channels)) < 0.01


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("flipped", [False, True])
def test_each_of_the_eight_orientation_tags_is_obeyed(tmp_path, turns, flipped):
    video = write_recording(
        tmp_path / "a.mp4", PICTURES[:3], codecs=("libx264", None), turns=turns, flipped=flipped
    )
    image = play(video, channels=0)[0]["image"]
    assert image.shape == (240, 320, 3)
    assert image[30, 40].tolist() == pytest.approx([255, 0, 0], abs=8)


def test_a_rig_picks_a_files_channels_and_undoes_its_mirroring(tmp_path):
    six = chirps(0.2, 16_000, 6)
    video = write_recording(tmp_path / "a.mkv", [picture[:, ::-1] for picture in PICTURES[:5]], six)
    steps = play(video, channels=4, picked=[4, 1, 2, 3], mirrored=True)
    assert np.array_equal(heard(steps), six[[4, 1, 2, 3]])
    assert steps[0]["image"][30, 40].tolist() == [255, 0, 0]
    with pytest.raises(TectumError, match=r"6 sound channel.*rig has 4.*microphones\.channels"):
        play(video, channels=4)
    with pytest.raises(TectumError, match=r"microphones\.channels names channel 6, but .* has 6"):
        play(video, picked=[5, 6])


def test_the_rig_takes_the_videos_shape_and_is_held_still(tmp_path):
    video = write_recording(tmp_path / "a.mkv", [numbered_picture(0, 320, 180)], chirps(0.04, 16_000, 4))
    with MediaFile(video, RIGS["nao-v6"]) as body:
        assert (body.rig.camera.shape, body.rig.joint_count) == ((180, 320), 0)


def test_a_variable_frame_rate_follows_the_timestamps(tmp_path):
    times = [0, 0.01, 0.02, 0.05, 0.21, 0.24]
    steps = play(write_recording(tmp_path / "a.mkv", PICTURES[:6], times=times), channels=0)
    assert shown(steps) == [2, 3, 3, 3, 3, 4, 5]
    assert [obs["fresh"][0] for obs in steps] == [1, 1, 0, 0, 0, 1, 1]
    assert steps[4]["age"][0] == pytest.approx(0.15)


@pytest.mark.parametrize(
    ("name", "codecs"), [("a.mkv", ("ffv1", "pcm_f32le")), ("a.mov", ("libx264", "pcm_s16le"))]
)
def test_streams_that_start_at_different_times_stay_in_step(tmp_path, name, codecs):
    early = np.concatenate([np.full((2, 3200), 0.3, np.float32), SOUND], axis=1)
    steps = play(
        write_recording(tmp_path / name, PICTURES, early, codecs=codecs, video_start=5.2, sound_start=5)
    )
    assert shown(steps) == list(range(40))
    assert sound_error(steps) < 0.001

    steps = play(write_recording(tmp_path / name, PICTURES, SOUND[:, 3200:], codecs=codecs, sound_start=0.2))
    assert [obs["fresh"][1] for obs in steps] == [0] * 5 + [1] * 35
    assert heard(steps)[:, 3200:] == pytest.approx(SOUND[:, 3200:], abs=1e-4)


def test_lost_sound_is_filled_and_flagged(tmp_path):
    steps = play(write_recording(tmp_path / "a.mkv", PICTURES, SOUND, lost_sound=(4, 5)))
    assert [number for number, obs in enumerate(steps) if not obs["fresh"][1]] == [10, 11, 12, 13, 14]
    assert np.array_equal(heard(steps)[:, 9600:], SOUND[:, 9600:])


def test_a_separate_recorder_may_start_late_and_a_long_silence_is_reported(tmp_path, caplog):
    soundfile.write(tmp_path / "a.wav", SOUND[:, 19_200:].T, 16_000, "FLOAT")
    steps = play(write_recording(tmp_path / "a.mkv", PICTURES), tmp_path / "a.wav", audio_start_s=1.2)
    assert np.array_equal(heard(steps)[:, 19_200:], SOUND[:, 19_200:])
    assert "no sound for 1.2 s" in caplog.text


@pytest.mark.parametrize("kept", [0.02, 0.3, 0.6, 0.75])
@pytest.mark.parametrize(
    ("name", "codecs", "options"),
    [
        ("a.mp4", ("libx264", "aac"), None),
        ("a.mp4", ("libx264", "aac"), {"movflags": "+faststart"}),
        ("a.mkv", ("libx264", "flac"), None),
        ("a.webm", ("libvpx-vp9", "libopus"), None),
        ("a.avi", ("mjpeg", "pcm_s16le"), None),
    ],
)
def test_a_cut_off_video_is_refused(tmp_path, name, codecs, options, kept):
    video = write_recording(tmp_path / name, PICTURES, SOUND, codecs=codecs, options=options)
    video.write_bytes(video.read_bytes()[: round(video.stat().st_size * kept)])
    with pytest.raises(TectumError, match="cut off"):
        play(video)


@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
def test_cut_off_sound_is_refused(tmp_path, name):
    audio = tmp_path / name
    soundfile.write(audio, SOUND.T, 16_000)
    audio.write_bytes(audio.read_bytes()[: audio.stat().st_size // 2])
    with pytest.raises(TectumError, match="cut off"):
        play(write_recording(tmp_path / "a.mkv", PICTURES), audio)


def test_each_bad_file_is_named_with_its_cause(tmp_path):
    silent = write_recording(tmp_path / "silent.mkv", PICTURES[:2])
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.mp4").write_text("not a video")
    soundfile.write(tmp_path / "four.wav", chirps(0.1, 16_000, 4).T, 16_000)
    soundfile.write(tmp_path / "nan.wav", SOUND.T * np.nan, 16_000, "FLOAT")
    soundfile.write(tmp_path / "none.wav", SOUND.T[:0], 16_000)
    write_recording(tmp_path / "jump.mkv", PICTURES[:2], times=[0, 90_000])
    for video, audio, message in [
        ("absent.mp4", None, "absent.mp4: no such file"),
        ("empty.mp4", None, "empty.mp4 is empty"),
        ("notes.mp4", None, "not sound or video"),
        ("four.wav", "four.wav", "four.wav has no video"),
        (silent, None, "silent.mkv has no sound"),
        (silent, "four.wav", r"4 sound channel\(s\), but the rig has 2"),
        (silent, "nan.wav", "not numbers"),
        (silent, "none.wav", "none.wav is empty"),
    ]:
        with pytest.raises(TectumError, match=message):
            play(tmp_path / video, audio and tmp_path / audio)
    with pytest.raises(TectumError, match="clock jumps"):
        play(tmp_path / "jump.mkv", channels=0)
