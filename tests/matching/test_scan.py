import numpy as np
import pytest

from irisfuse.core import Code, Codes
from irisfuse.matching import HammingMatcher
from irisfuse.matching._alignment import UNIT
from irisfuse.matching._scan import scan


def random_codes(count, shape, seed=0):
    random = np.random.default_rng(seed)
    planes = random.random((count, 2, *shape))
    return Codes.of([Code.pack(bits < 0.5, mask < 0.8, encoder="test", cyclic=True) for bits, mask in planes])


@pytest.mark.parametrize("shape", [(4, 16, 256), (3, 6, 64), (2, 2, 2048)])
def test_the_scan_counts_every_eighth_column_at_the_best_even_turn(shape):
    codes, matcher = random_codes(4, shape), HammingMatcher(slide=0, max_shift=10, normalize=False)
    leads, _ = scan(codes.words[:1], codes.words, matcher._search(codes.layout))
    signs = np.array([np.asarray(codes[row]).reshape(shape) for row in range(4)])
    turns = [
        (np.roll(signs[0], shift, -1) * signs)[..., ::8].sum(axis=(1, 2, 3)) for shift in range(-10, 11, 2)
    ]
    np.testing.assert_array_equal(leads[0], 8 * UNIT * np.max(turns, axis=0))


def test_near_distances_are_exact_and_keep_what_the_scan_cannot_see():
    codes, matcher = random_codes(400, (4, 16, 256)), HammingMatcher()
    probe, unseen = codes[0], np.arange(256) % 8 > 0
    mates = [
        Code.pack(
            np.roll(probe.bits, shift, -1), np.roll(probe.mask, shift, -1) & seen, encoder="test", cyclic=True
        )
        for shift, seen in ((-26, True), (24, True), (3, unseen))
    ]
    references = [*(codes[row] for row in range(1, 400)), *mates]
    near, exact = matcher.near_distances([probe], references)[0], matcher.distances([probe], references)[0]
    listed = np.isfinite(near)
    assert listed[-3:].all()
    assert listed.mean() < 0.4
    np.testing.assert_array_equal(near[listed], exact[listed])
