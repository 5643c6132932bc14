"""On a cluster of real processes, results are those of a local run, even when a worker dies."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from irisfuse import Cache, ImageStage, evaluate, make_pipeline, recipes
from irisfuse.core import Shard, map_shards
from irisfuse.exceptions import MissingFileError
from irisfuse.gallery import _index
from irisfuse.matching import HammingMatcher

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster


def witness(folder, die_at=None):
    """A stage that notes the process of each call, and kills the worker that makes a given one."""

    class Witness(ImageStage):
        chunk_size = 1

        def __init__(self, folder):
            self.folder = folder

        def apply(self, sample):
            with Path(self.folder, "calls").open("a") as log:
                print(os.getpid(), file=log)
            if die_at and len(Path(self.folder, "calls").read_text().split()) >= die_at:
                try:
                    Path(self.folder, "killed").mkdir()
                except FileExistsError:
                    return sample
                os.kill(os.getpid(), signal.SIGKILL)
            return sample

    return Witness(str(folder))


def callers(folder):
    return [int(line) for line in (folder / "calls").read_text().split()]


def test_dask_is_not_imported_unasked():
    script = "import sys, irisfuse; irisfuse.compare(*[[[0] * 9] * 9] * 2); sys.exit('dask' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_extraction_runs_on_every_worker_and_fills_a_cache_here(cluster, eyes, tmp_path):
    images, steps = [*eyes.images[:7], np.zeros((240, 320))], recipes.default().steps[:-1]
    local = make_pipeline(*steps).transform(images)
    with distributed.Client(cluster) as client:
        client.wait_for_workers(2)
        model = make_pipeline(witness(tmp_path), *steps, memory=Cache())
        assert model.transform(images) == model.transform(images[::-1])[::-1] == local
        assert len(callers(tmp_path)) == len(images)
        assert set(callers(tmp_path)) == set(client.run(os.getpid).values())
        with pytest.raises(MissingFileError):
            make_pipeline(*steps).transform([images[0], "lost.png"])
        make_pipeline(witness(tmp_path), n_jobs=1).transform(images)
    make_pipeline(witness(tmp_path)).transform(images)
    assert callers(tmp_path)[len(images) :] == [os.getpid()] * 2 * len(images)


def test_many_comparisons_run_on_the_workers(cluster, gallery, strangers):
    [codes] = gallery.encoder.gather(strangers(120)).parts
    local = HammingMatcher().distances(codes)
    with distributed.Client(cluster), distributed.get_task_stream() as tasks:
        np.testing.assert_array_equal(HammingMatcher().distances(codes), local)
    assert sum("run" in task["key"] for task in tasks.data) > 1


def test_evaluation_and_search_survive_the_death_of_a_worker(
    cluster, eyes, gallery, templates, strangers, tmp_path, monkeypatch
):
    monkeypatch.setattr(_index, "SHARD_SIZE", 50)
    gallery.enroll_many(map(str, range(200)), strangers(200), check_duplicates=False)
    gallery.enroll("ann", templates[0])
    found, report = gallery.identify(templates[1]), evaluate(recipes.default(), eyes)
    with distributed.Client(cluster) as client:
        assert gallery.identify(templates[1]) == found
        shards = gallery._index.view().shards
        assert len(set(map_shards(lambda _: os.getpid(), shards)) - {os.getpid()}) == 2
        held = [shard.on(client).key for shard in shards]

        remote = evaluate(make_pipeline(witness(tmp_path, die_at=9), *recipes.default().steps), eyes)
        assert (tmp_path / "killed").exists()
        assert (remote.eer, remote.decidability) == (report.eer, report.decidability)
        assert gallery.identify(templates[1]) == found
        assert [shard.on(client).key for shard in shards] == held

        gallery.remove("ann")
        gallery.enroll("bob", templates[5])
        assert [gallery.identify(templates[row]).identity for row in (1, 6)] == [None, "bob"]
        assert map_shards(len, [Shard([1]), Shard([2, 3])]) == [1, 2]
    assert gallery.identify(templates[6]).identity == "bob"
