import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds the real data sets and their tables."""
    if "IRISFUSE_DATA" not in os.environ:
        pytest.skip("IRISFUSE_DATA is not set")
    return Path(os.environ["IRISFUSE_DATA"])


@pytest.fixture(scope="session")
def eyes():
    """Six synthetic identities of five images each; `.samples` carry the true masks and boundaries."""
    from irisfuse.datasets import make_eyes

    return make_eyes(6, 5, random_state=0)


@pytest.fixture(scope="session")
def strips(eyes):
    from irisfuse.normalization import RubberSheet

    return RubberSheet().transform(eyes.samples)
