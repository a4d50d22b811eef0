"""Pictures of a scene and of its wakes, for pages that draw the outlines over them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from wakebench.geometry.axes import line_length, points_along, principal_axis
from wakebench.geometry.polygons import Mask, Points, transform_points
from wakebench.geometry.wake import Wake
from wakebench.reports.pages import image_uri
from wakebench.scenes.findings import Findings
from wakebench.scenes.overview import picture_shape
from wakebench.scenes.radiometry import Patch, Preprocessing, to_model_input
from wakebench.scenes.scene import Scene, Window
from wakebench.scenes.threads import overlapped
from wakebench.scenes.tiles import window_around, window_matrix

CROP_SIDE_PX = 240
ARROW_PX = 20
STRETCH = Preprocessing(1.0, None, 512)
TINTS = {"land": (176, 150, 96), "calm": (40, 110, 220), "rough": (0, 190, 190), "unsearched": (24, 28, 34)}


@dataclass(frozen=True)
class Drawing:
    """A wake in the pixels of a picture, ready for SVG."""

    points: str
    apex: tuple[float, ...] | None
    ship: tuple[float, ...] | None
    arrow: str | None
    """From the apex, along the heading."""


@dataclass(frozen=True)
class Picture:
    uri: str
    width: int
    height: int
    to_picture: Points

    def drawing(self, wake: Wake) -> Drawing:
        wake = wake.transformed(self.to_picture)
        apex, ship = (None if at is None else tuple(at.round(2).tolist()) for at in (wake.apex, wake.ship))
        return Drawing(_svg_points(wake.polygon), apex, ship, None if apex is None else _svg_points(_arrow(wake)))

    def line(self, points: Points) -> str:
        return _svg_points(transform_points(points, self.to_picture))


def overview_picture(findings: Findings) -> Picture:
    """Sea and land, each with its own stretch, tinted where wakes were not sought or cannot show."""
    overview, state = findings.overview, findings.sea_state
    amplitude, valid, land = overview.patch.amplitude, overview.patch.valid, overview.land
    grey = to_model_input(Patch(amplitude, valid & ~land), STRETCH)
    if land.any():
        grey[land] = to_model_input(Patch(amplitude, valid & land), STRETCH)[land]
    grey[~valid] = 127
    areas: dict[str, Mask] = {"land": land, "unsearched": ~overview.searched & ~land}
    areas |= {"calm": state.calm, "rough": state.rough} if state else {}
    picture = Image.fromarray(grey.astype(np.uint8))
    for name, area in areas.items():
        if area.any():
            picture = picture.convert("RGB")
            picture.paste(TINTS[name], mask=Image.fromarray(area * np.uint8(80 if name in ("calm", "rough") else 150)))
    return _picture(picture, overview.region)


def crop_pictures(scene: Scene, wakes: Sequence[Wake]) -> list[Picture]:
    """A crop around each wake. They are read from the top down, as a zip wants."""

    def crop(window: Window) -> Picture:
        patch = scene.read(window, picture_shape(window, scene.pixel_spacing_m, CROP_SIDE_PX))
        return _picture(Image.fromarray(to_model_input(patch, STRETCH).astype(np.uint8)), window)

    windows = [_crop_window(scene, wake) for wake in wakes]
    in_order = sorted(set(windows), key=lambda window: window.top)
    pictures = dict(zip(in_order, overlapped(crop, in_order), strict=True))
    return [pictures[window] for window in windows]


def _crop_window(scene: Scene, wake: Wake) -> Window:
    whole = Window(0, 0, scene.width, scene.height)
    points = wake.polygon if wake.ship is None else np.vstack([wake.polygon, wake.ship])
    low, high = points.min(axis=0), points.max(axis=0)
    return window_around((low + high)[None] / 2, max(0.6 * (high - low).max(), 48), whole) or whole


def _arrow(wake: Wake) -> Points:
    axis = principal_axis(wake)
    step = axis[0] - points_along(axis, [min(line_length(axis) / 8, ARROW_PX)])[0]
    tip, side = axis[0] + step, step[::-1] * (-0.25, 0.25)
    return np.array([axis[0], tip, tip - 0.4 * step + side, tip, tip - 0.4 * step - side])


def _svg_points(points: Points) -> str:
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in points)


def _picture(picture: Image.Image, window: Window) -> Picture:
    matrix = window_matrix(window, (picture.height, picture.width))
    return Picture(image_uri(picture), picture.width, picture.height, np.linalg.inv(matrix).astype(np.float64))
