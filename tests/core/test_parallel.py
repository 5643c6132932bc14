import os

import pytest
from joblib import parallel_config

from irisfuse.core import map_chunks


@pytest.mark.parametrize("total", [0, 1, 2, 17, 50, 64])
def test_chunks_are_bounded_even_and_in_order(total):
    chunks = list(map_chunks(list, range(total), max_size=16, n_jobs=2))
    assert [item for chunk in chunks for item in chunk] == list(range(total))
    assert all(len(chunk) <= 16 for chunk in chunks)
    assert abs(sum(map(len, chunks[::2])) - sum(map(len, chunks[1::2]))) <= len(chunks)


@pytest.mark.parametrize("portable", [True, False])
def test_only_portable_work_goes_to_the_callers_processes(portable):
    with parallel_config(backend="loky", n_jobs=2):
        places = set(map_chunks(lambda _: os.getpid(), range(2), max_size=1, portable=portable))
    assert (os.getpid() in places) != portable
