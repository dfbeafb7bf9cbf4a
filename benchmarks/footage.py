"""Which face is speaking in real footage with one microphone, by each finder; and what that costs.

python benchmarks/footage.py --tool footage.py --data DIR [--seed N] [--people tuned|unseen] [--speed]

The tool composes the videos and scores the faces. People were tuned on if their name's CRC-32 is even.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = (
    "1"
)

import argparse
import resource
import runpy
import sys
import tempfile
import time
import zlib
from pathlib import Path

import av
import cv2

from tectum.files.models import YUNET

COMMAND = f"{sys.executable} -m tectum locate --json --set retina.faces="


def of_people(data, folder, unseen):
    """A copy of the data folder with half of the people."""
    (folder / "speakers").mkdir(parents=True)
    for name in "poses", "footage":
        (folder / name).symlink_to(data / name)
    for clip in (data / "speakers").glob("*.mp4"):
        if zlib.crc32(clip.stem.rpartition("_")[0].encode()) % 2 == unseen:
            (folder / "speakers" / clip.name).symlink_to(clip)
    return folder


def speed(tool, video, model):
    """CPU time: ours has the start-up and the decoding in it, and YuNet's has neither."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    tool["located"](COMMAND + "yunet", video)
    ours = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    finder, spent = cv2.FaceDetectorYN.create(str(model), "", (tool["WIDTH"], tool["HEIGHT"])), []
    with av.open(video) as clip:
        frames = clip.streams.video[0].frames
        for number, frame in enumerate(clip.decode(video=0)):
            if number % 10 == 0:
                picture, started = frame.to_ndarray(format="bgr24"), time.process_time()
                finder.detect(picture)
                spent.append(time.process_time() - started)
    ours, theirs = 1e3 * ours / frames, 1e3 * sum(spent) / len(spent)
    print(f"locate {ours:.2f} ms a frame; YuNet alone {theirs:.2f} ms; share {ours / theirs:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tool", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--people", choices=["tuned", "unseen"], default="unseen")
    parser.add_argument("--finders", nargs="+", default=["yunet", "innate"])
    parser.add_argument("--speed", action="store_true")
    options = parser.parse_args()
    tool, data = runpy.run_path(str(options.tool)), options.data.resolve()
    os.environ["TECTUM_MODELS"] = str(data / "models")
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "videos")
        tool["compose"](out, of_people(data, Path(scratch, "data"), options.people == "unseen"), options.seed)
        if options.speed:
            speed(tool, out / "trials.mov", data / "models" / YUNET.file)
        for finder in options.finders:
            table = tool["score"](out, lambda video, finder=finder: tool["located"](COMMAND + finder, video))
            print(finder, *(f"{name} {figure:.3f}" for name, figure in table.items()), sep="  ", flush=True)


if __name__ == "__main__":
    main()
