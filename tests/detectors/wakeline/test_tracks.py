import cv2
import numpy as np
import pytest

from wakebench.detectors.wakeline import tracks


def tangle(seed):
    """A map of arcs that cross and touch, among specks."""
    rng = np.random.default_rng(seed)
    chances = rng.random((120, 160, tracks.ORIENTATIONS), np.float32) ** 200 / 4
    for _ in range(25):
        angles = rng.uniform(0, np.pi) + np.linspace(0, rng.normal(0, 0.4), rng.integers(3, 140))
        cells = rng.uniform(0, 120, 2) + np.column_stack([np.sin(angles), np.cos(angles)]).cumsum(axis=0)
        bins = np.rint(angles / np.pi * tracks.ORIENTATIONS).astype(int) % tracks.ORIENTATIONS
        chances[(*(cells.astype(int) % (120, 160)).T, bins)] = rng.uniform(0.3, 2, len(bins))
    return cv2.blur(chances, (2, 2))


@pytest.mark.parametrize("seed", range(4))
def test_gathering_only_nearby_cells_changes_no_track(seed, monkeypatch):
    def found(first_look):
        monkeypatch.setattr(tracks, "FIRST_LOOK_PX", first_look)
        return np.array([(*track.start, *track.end, track.bow) for track in tracks.find_tracks(tangle(seed), 99)])

    usual, everything = found(tracks.FIRST_LOOK_PX), found((1e4, 1e4))
    assert len(everything) > 20
    np.testing.assert_allclose(usual, everything, atol=1e-6)
    np.testing.assert_allclose(found((1, 1)), everything, atol=1e-6)


@pytest.mark.parametrize("count", [1, 2, 5, 200])
def test_the_fit_solves_the_normal_equations(count):
    along, aside, weights = np.random.default_rng(count).random((3, count)) * [[3 * count], [9], [1]]
    powers = along[:, None] ** np.arange(3)
    wanted = np.linalg.solve(powers.T * weights @ powers + np.diag(tracks.STIFFNESS), powers.T * weights @ aside)
    cells = [(x, y, 0, weight, 0) for x, y, weight in zip(along, aside, weights, strict=True)]
    np.testing.assert_allclose(tracks._fit(cells), wanted, rtol=1e-6, atol=1e-12)
