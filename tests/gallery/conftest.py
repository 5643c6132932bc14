import numpy as np
import pytest

from irisfuse import Gallery
from irisfuse.core import Codes
from irisfuse.templates import TemplateEncoder


@pytest.fixture
def gallery(tmp_path):
    with Gallery(tmp_path / "staff.db") as gallery:
        yield gallery


@pytest.fixture(scope="session")
def templates(eyes):
    """The default recogniser's templates of `eyes`: five in a row for each identity."""
    return TemplateEncoder().encode(eyes.images)


@pytest.fixture(scope="session")
def strangers(templates):
    """Make default templates of random bits, which match nothing but themselves."""
    encoder = TemplateEncoder()
    [layout] = templates[0].form.layouts

    def make(count, seed=0):
        words = np.random.default_rng(seed).integers(0, 2**32, (count, *layout.packed_shape), np.uint32)
        words[:, :, 1] = 2**32 - 1
        return encoder.wrap(Codes(words, layout, np.full(count, 4, np.float32)))

    return make
