"""Pictures of one step, shared by the video and the live window. All are RGB."""

import math

import cv2
import numpy as np

from tectum.agents.loop import Step
from tectum.agents.report import Report
from tectum.arrays import Floats, Pixels
from tectum.body.geometry import Viewpoint, unit_vector
from tectum.body.observation import HEAD_TOUCH, SIGHT
from tectum.body.rig import Camera
from tectum.cognition.percepts import Maps

Colour = tuple[int, int, int]
BACKGROUND: Colour = (18, 20, 26)
WHITE: Colour = (236, 238, 242)
GREY: Colour = (150, 156, 168)
SPEAKING: Colour = (70, 230, 130)
ATTENDING: Colour = (255, 200, 70)
LIKED: Colour = (255, 120, 190)

GAP = 8
_LINE = 24  # the height of a line of text
_MAP_ASPECT = 3.4
_SHOWN_VALUE = 0.15
_HEAT = cv2.applyColorMap(np.arange(256, dtype=np.uint8), cv2.COLORMAP_INFERNO).reshape(256, 3)[:, ::-1]


def canvas(width: int, height: int) -> Pixels:
    return np.tile(np.full((1, width, 3), BACKGROUND, np.uint8), (height, 1, 1))


def resized(picture: Pixels, width: int, height: int | None = None) -> Pixels:
    """A new picture, of the same shape unless `height` is given."""
    height = height or round(picture.shape[0] * width / picture.shape[1])
    return np.asarray(cv2.resize(picture, (width, height), interpolation=cv2.INTER_LINEAR), np.uint8)


def write(
    picture: Pixels, text: str, column: float, row: float, colour: Colour = WHITE, align: float = 0
) -> None:
    """Text on its baseline. `align` is 0 for its left end, 0.5 for its middle, 1 for its right end."""
    (width, _), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.55, 1)
    origin = round(column - align * width), round(row)
    cv2.putText(picture, text, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.55, colour, 1, cv2.LINE_AA)


def caption(picture: Pixels, left: str, right: str = "", colour: Colour = WHITE) -> None:
    """A darkened band along the top, with text at each end."""
    picture[: _LINE + 4] //= 3
    write(picture, left, GAP, _LINE - 4)
    write(picture, right, picture.shape[1] - GAP, _LINE - 4, colour, align=1)


def robot_view(step: Step, camera: Camera, width: int = 640) -> Pixels:
    """The camera's picture with the candidates, their learned values and the target."""
    picture = resized(step.obs["image"], width)
    report, status, colour = step.report, "", WHITE
    if report is not None:
        _draw_candidates(picture, report, camera)
        _draw_target(picture, report, Viewpoint(camera, *step.obs["pose"][SIGHT].tolist()))
        status = f"speaker found, {report.primitive}" if report.speaking else report.primitive
        colour = SPEAKING if report.speaking else WHITE
    if step.obs["touch"][HEAD_TOUCH] > 0.5:
        status, colour = "touched on the head", LIKED
    caption(picture, "What the robot sees and likes", status, colour)
    return picture


def map_panels(maps: Maps, width: int) -> list[Pixels]:
    """The visual, auditory and integration maps, each under its name."""
    return [_map_panel(activity, name, width) for name, activity in zip(maps._fields, maps, strict=True)]


def side_by_side(pictures: list[Pixels], gap: int = GAP) -> Pixels:
    height = max(picture.shape[0] for picture in pictures)
    joined = canvas(sum(picture.shape[1] + gap for picture in pictures) - gap, height)
    left = 0
    for picture in pictures:
        joined[: picture.shape[0], left : left + picture.shape[1]] = picture
        left += picture.shape[1] + gap
    return joined


def stacked(pictures: list[Pixels], gap: int = GAP) -> Pixels:
    width = max(picture.shape[1] for picture in pictures)
    joined = canvas(width, sum(picture.shape[0] + gap for picture in pictures) - gap)
    top = 0
    for picture in pictures:
        joined[top : top + picture.shape[0], : picture.shape[1]] = picture
        top += picture.shape[0] + gap
    return joined


def _map_panel(activity: Floats, name: str, width: int) -> Pixels:
    height = round(width / _MAP_ASPECT)
    levels = (np.clip(np.atleast_2d(activity), 0, 1) * 255).astype(np.uint8)
    panel = canvas(width, height + 2 * _LINE)
    panel[_LINE:-_LINE] = resized(_HEAT[levels].astype(np.uint8), width, height)
    write(panel, f"{name.capitalize()} map", GAP, _LINE - 7)
    for text, align in ("behind", 0), ("left", 0.25), ("ahead", 0.5), ("right", 0.75), ("behind", 1):
        write(
            panel,
            text,
            GAP + align * (width - 2 * GAP),
            len(panel) - 7,
            GREY,
            align if align % 1 == 0 else 0.5,
        )
    return panel


def _draw_candidates(picture: Pixels, report: Report, camera: Camera) -> None:
    scale = picture.shape[1] / camera.shape[1]
    for candidate in report.candidates:
        if candidate.box is None:
            continue
        column, row, width, height = candidate.box
        left, right = (round((column + 0.5 + side * width / 2) * scale) for side in (-1, 1))
        top, bottom = (round((row + 0.5 + side * height / 2) * scale) for side in (-1, 1))
        value = report.values.get(candidate.identity, 0.0)
        cv2.rectangle(picture, (left, top), (right, bottom), LIKED if value >= _SHOWN_VALUE else WHITE, 1)
        if value >= _SHOWN_VALUE:
            middle = (left + right) // 2
            cv2.rectangle(
                picture, (middle - 22, bottom + 1), (middle + 22, bottom + 20), BACKGROUND, cv2.FILLED
            )
            write(picture, f"{value:.2f}", middle, bottom + 16, LIKED, align=0.5)


def _draw_target(picture: Pixels, report: Report, viewpoint: Viewpoint) -> None:
    """A ring on the target, or an arrow towards it while it is out of view."""
    if report.target is None:
        return
    colour = SPEAKING if report.speaking else ATTENDING
    rows, columns = picture.shape[:2]
    scale = columns / (2 * viewpoint.centre_px[0] + 1)
    point = unit_vector(report.target.azimuth, report.target.elevation) * report.target.distance
    pixel = viewpoint.pixel_of(point)
    if pixel is not None:
        column, row = (round((coordinate + 0.5) * scale) for coordinate in pixel)
        if 0 <= column < columns and 0 <= row < rows:
            cv2.circle(picture, (column, row), round(columns / 12.3), colour, 2, cv2.LINE_AA)
            return
    _, left, up = ((point - viewpoint.origin) @ viewpoint.rotation).tolist()
    bearing = math.atan2(-up, -left)
    tail, tip = (
        (round(columns * (0.5 + reach * math.cos(bearing))), round(rows * (0.5 + reach * math.sin(bearing))))
        for reach in (0.33, 0.44)
    )
    cv2.arrowedLine(picture, tail, tip, colour, 3, cv2.LINE_AA, tipLength=0.4)
