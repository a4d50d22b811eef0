"""Wakes of many more looks than the simulator's Sentinel-1 ones. Sizes are in pixels, and contrast has no unit yet."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from wakebench.geometry.polygons import Points
from wakebench.geometry.wake import Wake
from wakebench.scenes.radiometry import Image
from wakebench.simulation.canvas import Canvas, Frame, bell, ramp
from wakebench.simulation.noise import log_uniform
from wakebench.simulation.radar import Viewing
from wakebench.simulation.sampling import sample_sea, sample_vessel

# The contrast of the centre, of one flank and of the other, and how often each look is drawn.
LOOKS = {(-1, 0, 0): 0.27, (1, 0, 0): 0.22, (-1, 1, 0): 0.22, (1, -1, 0): 0.19, (-1, 1, 1): 0.1}


class Pattern(NamedTuple):
    core: Image
    """What the label covers."""
    surround: Image
    """Arms and fans outside the label."""
    label: Wake


def simulated_pattern(rng: Generator, size: int, frame: Frame, length: float) -> Pattern:
    """The simulator's own wake, at any pixel spacing that makes it a few pixels wide."""
    spacing_m, viewing = log_uniform(rng, 18, 55), Viewing.across_swath(rng.random())
    apex_m = (frame.origin_m[0] * spacing_m, frame.origin_m[1] * spacing_m)
    trail, _ = sample_vessel(rng, apex_m, frame.direction_deg + 180, length * spacing_m, sample_sea(rng), viewing)
    canvas = Canvas(np.ones((size, size), np.float32), spacing_m=spacing_m, resolution_px=1.2)
    trail.draw(canvas)
    return Pattern(np.log(canvas.reflectivity), np.zeros((size, size), np.float32), trail.label(spacing_m, None, 1.0))


def sketched_pattern(rng: Generator, size: int, frame: Frame, length: float) -> Pattern:
    """A dark or bright line that widens and fades from its apex, perhaps with flanks, a fan and Kelvin arms."""
    pixels = np.arange(size, dtype=np.float32) + 0.5
    all_u, all_v = frame.to_local(pixels[None], pixels[:, None])
    near = (all_u > -4) & (all_u < 1.15 * length) & (np.abs(all_v) < 0.55 * all_u + 16)
    bend = float(rng.normal(0, 0.25 if rng.random() < 0.12 else 0.025)) / max(length, 40)
    side = 1 if rng.random() < 0.5 else -1
    u = all_u[near]
    v = (all_v[near] - bend * u * u) * side
    first_width = log_uniform(rng, 1.0, min(6.5, length / 5.5))
    spread = min(log_uniform(rng, 0.004, 0.16), 9 / length)
    width = first_width + spread * u.clip(0)

    looks = list(LOOKS)
    centre, *flanks = looks[rng.choice(len(looks), p=list(LOOKS.values()))]
    strength = _strength(rng, u, length)
    core = centre * strength * bell(v / width)
    reach = [0.65, 0.65]
    for index, flank in enumerate(flanks):
        if flank:
            share, outwards = rng.uniform(0.5, 1.4), v * (1 - 2 * index) / width
            flank_strength = rng.uniform(0.3, 1.1) * _strength(rng, u, length * rng.uniform(0.6, 1))
            core += flank * flank_strength * bell((outwards - 0.4 - share / 2) / share)
            reach[index] = 0.4 + 1.1 * share
    if rng.random() < 0.42:  # broken water behind the stern
        wash = rng.uniform(1.5, 3.5) * np.exp(-u.clip(0) / (rng.uniform(0.04, 0.2) * min(length, 100)))
        core += wash * ramp(u / 2 + 1) * bell(v / (1.2 * width))

    surround = np.zeros_like(u)
    if rng.random() < 0.35:  # a sharp side and a diffuse one
        fan = rng.uniform(0.08, 0.35) * u.clip(0) + width
        contrast = rng.uniform(0.15, 0.55) * (1 if rng.random() < 0.6 else -1)
        surround += contrast * strength * ramp(v / width) * bell(v / (1.6 * fan))
    for arm_side in (-1, 1) if rng.random() < 0.4 else ():
        if rng.random() < 0.7:
            surround += _arm(rng, u, v * arm_side, length, first_width) * (1.3 if centre < 0 else 0.8)

    stations = np.linspace(0, length, 9)
    sway, widths = bend * stations**2, first_width + spread * stations
    edges = [
        frame.to_ground(stations, sway + sign * side * (share * widths + 1))
        for sign, share in zip((1, -1), reach, strict=True)
    ]
    axis: Points = frame.to_ground(stations, sway)
    layers = np.zeros((2, size, size), np.float32)
    layers[0][near], layers[1][near] = core, surround
    return Pattern(layers[0], layers[1], Wake(np.vstack([edges[0], edges[1][::-1]]), axis=axis, apex=axis[0]))


def _strength(rng: Generator, u: Image, length: float) -> Image:
    """Patchy, and fading from 1 at the apex to nothing just past `length`."""
    along = np.linspace(-4, 1.15 * length, 96)
    left = rng.uniform(0.15, 0.85)
    decay = left + (1 - left) * (1 - (along / length).clip(0, 1)) ** rng.uniform(1, 3)
    knots = np.linspace(0, length, int(length / rng.uniform(5, 25)) + 2)
    patches = np.interp(along, knots, 1 + rng.uniform(0.05, 0.35) * rng.standard_normal(len(knots))).clip(0)
    profile = decay * patches * ramp(along / 3 + 0.7) * ramp((1 - along / length) * 4 + 0.55)
    return profile.astype(np.float32).take(((u + 4) * (95 / (1.15 * length + 4))).astype(np.intp), mode="clip")


def _arm(rng: Generator, u: Image, v: Image, length: float, first_width: float) -> Image:
    slope = float(np.tan(np.radians(rng.uniform(14, 22) if rng.random() < 0.7 else rng.uniform(6, 26))))
    width = rng.uniform(1, 1 + 0.6 * first_width) + rng.uniform(0, 0.04) * u.clip(0)
    outside = (v - slope * u) / width
    line = bell(outside) - rng.uniform(0, 0.7) * bell(outside / 1.5 + (0.8 if rng.random() < 0.6 else -0.8))
    if rng.random() < 0.2:  # resolved cusp waves
        line *= 1 + np.cos((0.82 * u - 0.58 * v) * rng.uniform(0.7, 2))
    contrast = rng.uniform(0.25, 0.9) * (1 if rng.random() < 0.75 else -0.7)
    arm_length = length * rng.uniform(0.35, 1)
    return contrast * line * _strength(rng, u, arm_length)
