"""Any number of synthetic iris codes that behave like real strangers.

Random bits would not do: they have no masks, no correlation between neighbours and nothing in common,
so a coarse scan would dismiss them too easily.
"""

from collections.abc import Sequence

import numpy as np

from irisfuse.core import Code, Codes

SECTORS = 8
NEIGHBOURS = 60
ODD_PLANES = np.array([False, True, False, False])  # A mirror turns the sign of IrisCode's odd wavelet.


class Distractors:
    """Joins sectors of different real codes, each mirrored so that it no longer matches its own eye."""

    def __init__(self, real: Sequence[Code], seed: int = 0) -> None:
        donors = Codes.of([mirrored(code) for code in real])
        self.donors = donors[np.argsort(donors.n_bits / donors.redundancies)]
        self.random = np.random.default_rng(seed)

    def make(self, count: int) -> Codes:
        # One code's donors are alike in how much they show, so that some codes are clear and some poor.
        first = self.random.integers(len(self.donors), size=(count, 1))
        chosen = first + self.random.integers(-NEIGHBOURS, NEIGHBOURS + 1, (count, SECTORS))
        chosen = np.clip(chosen, 0, len(self.donors) - 1)
        sectors = self.donors.words.view(np.uint64)  # A sector's two bands lie side by side.
        words = np.stack(
            [sectors[..., sector].take(chosen[:, sector], axis=0) for sector in range(SECTORS)], -1
        )
        return Codes(words.view(np.uint32), self.donors.layout, self.donors.redundancies[chosen].mean(axis=1))


def mirrored(code: Code) -> Code:
    """Swap left and right, which leaves the lids where they were."""
    columns = code.layout.shape[2] // 2 - 1 - np.arange(code.layout.shape[2])
    bits = code.bits[..., columns] ^ ODD_PLANES[:, None, None]
    return Code.pack(bits, code.mask[..., columns], encoder=code.layout.encoder, cyclic=True)
