"""Thin things: lashes, brows, loose hair and the frames of glasses."""

from typing import Any

import cv2
import numpy as np

from ._dice import Dice, Plane, blur
from ._scene import Lid, View

_OVERSAMPLING = 2


def draw_curves(view: View, curves: Any, thickness: float) -> Plane:
    """Give the opacity of curves, each a row of points ``u + iv``."""
    canvas = np.zeros([side * _OVERSAMPLING for side in view.shape], np.uint8)
    width = thickness * view.radius * _OVERSAMPLING
    points = np.rint(((view.pixels(curves) + 0.5) * _OVERSAMPLING - 0.5) * 16).astype(np.int32)
    # Lines come in odd widths only, so the rest is made up with opacity.
    drawn = 2 * int(np.ceil(max(width / 1.25 - 1, 0) / 2)) + 1
    cv2.polylines(canvas, list(points), False, round(255 * min(width / drawn, 1)), max(drawn - 1, 1), shift=4)
    return cv2.resize(canvas, view.shape[::-1], interpolation=cv2.INTER_AREA) * np.float32(1 / 255)


def draw_hairs(view: View, roots: Any, headings: Any, lengths: Any, curls: Any, thickness: float) -> Plane:
    """Give the opacity of hairs that curl and taper."""
    steps = np.linspace(0, 1, 7)
    moves = np.exp(1j * (headings[:, None] + curls[:, None] * steps)) * lengths[:, None] / 6
    curves = roots[:, None] + np.cumsum(moves, axis=1) - moves[:, :1]
    shafts, tips = draw_curves(view, curves[::2, :5], thickness), draw_curves(view, curves, thickness / 2)
    return shafts + tips - shafts * tips


def draw_upper_lashes(view: View, lid: Lid, person: Dice, shot: Dice) -> Plane:
    """Draw lashes that sweep up, or hang down over the iris, or start down and curl away."""
    count, rng = round(person.between(50, 110, hard=(25, 230))), shot.rng
    u = rng.uniform(lid.corners[0].real + 0.2, lid.corners[1].real, count)
    roots = u + 1j * (
        lid.at(u) - person.between(0.02, 0.14) - rng.uniform(0, person.between(0.02, 0.15), count)
    )
    fan = (u - person.around(0.7)) * person.between(0.05, 0.55) + rng.normal(
        0, person.between(0.08, 0.35), count
    )
    fan += person.between(0, 0.4) * np.sin(u * person.between(10, 30))  # Lashes gather in tufts.
    lengths = person.between(0.25, 0.45, hard=(0.25, 1.05)) * rng.uniform(0.35, 1.1, count)
    if person.chance(0.1, 0.7):
        headings, curls = np.pi / 2 - np.clip(fan, -1.4, 1.4), -fan * person.between(-0.2, 0.8)
        if person.chance(0.35):
            curls = -np.sign(fan) * rng.uniform(1, 3.2, count)
    else:
        headings, curls = -np.pi / 2 + np.clip(1.6 * fan, -1.8, 1.8), -fan * person.between(0, 1.2)
    thickness = person.between(0.012, 0.02, hard=(0.006, 0.04))
    opacity = draw_hairs(view, roots, headings, lengths, curls + rng.normal(0, 0.3, count), thickness)
    return blur(opacity, view.radius * shot.between(0, 0.006, hard=(0, 0.024)))


def draw_lower_lashes(view: View, lid: Lid, margin: float, person: Dice, shot: Dice) -> Plane:
    count, rng = round(person.between(15, 40, hard=(5, 90))), shot.rng
    u = rng.uniform(lid.corners[0].real + 0.3, lid.corners[1].real, count)
    roots = u + 1j * (lid.at(u) + margin + rng.uniform(0, 0.12, count))
    headings = np.pi / 2 - 0.4 * u + rng.normal(0, person.between(0.05, 0.55), count)
    lengths = person.between(0.12, 0.45) * rng.uniform(0.4, 1.1, count)
    return draw_hairs(view, roots, headings, lengths, rng.normal(0, 0.8, count), person.between(0.006, 0.024))


def draw_brow(view: View, person: Dice, shot: Dice) -> Plane:
    count, rng, side = person.count(60, 500), shot.rng, 1 if person.chance(0.5) else -1
    u = rng.uniform(-3.2, 3.2, count)
    v = (
        -person.between(2.1, 3.6)
        + person.between(0.03, 0.12) * u**2
        + rng.normal(0, person.between(0.15, 0.35), count)
    )
    headings = -np.pi / 2 + side * (1.3 + 0.15 * side * u) + rng.normal(0, 0.2, count)
    hairs = draw_hairs(
        view, u + 1j * v, headings, rng.uniform(0.3, 0.9, count), rng.normal(0, 0.4, count), 0.02
    )
    return np.minimum(hairs + person.between(0, 2.5) * blur(hairs, min(0.12 * view.radius, 6)), 1)


def draw_loose_hair(view: View, shot: Dice) -> Plane:
    is_fringe = shot.chance(0.5)
    count, rng = shot.count(100, 400) if is_fringe else shot.count(1, 10), shot.rng
    middle = shot.between(2.5, 4.5) * rng.choice([-1, 1]) if is_fringe else shot.around(1.5)
    roots = rng.normal(middle, 0.7, count) - 5j
    headings = np.pi / 2 + shot.around(0.2) + rng.normal(0, 0.1, count)
    return draw_hairs(view, roots, headings, rng.uniform(4, 10, count), rng.normal(0, 0.3, count), 0.022)


def draw_glasses(view: View, shot: Dice) -> Plane:
    turn, squareness = np.linspace(0, 2 * np.pi, 60), shot.between(0.45, 1)
    u, v = (np.sign(wave) * np.abs(wave) ** squareness for wave in (np.cos(turn), np.sin(turn)))
    rim = (
        u * shot.between(3, 4.5)
        + 1j * v * shot.between(1.8, 3)
        + complex(shot.around(0.5), shot.between(0, 0.9))
    )
    return draw_curves(view, rim[None], shot.between(0.06, 0.45))
