from typing import ClassVar

import numpy as np

from irisfuse import Cache, Extractor, make_pipeline

SETTINGS = {"factor": 1, "used": True}
LOG = []


def test_a_stages_own_records_do_not_defeat_the_cache_but_a_setting_does(monkeypatch):
    tally, total = {"calls": 0}, 0

    class Mean(Extractor):
        calls = 0
        seen: ClassVar = set()

        def extract(self, sample):
            nonlocal total
            total += 1
            tally["calls"] += 1
            SETTINGS["used"] = True
            type(self).calls += 1
            self.seen.add(object())
            LOG.append(SETTINGS["factor"])
            return [sample.image.mean() * SETTINGS["factor"]]

    model, images = make_pipeline(Mean(), memory=Cache()), [np.full((8, 8), 3)]
    assert model.transform(images) == model.transform(images) == 3
    assert total == 1
    monkeypatch.setitem(SETTINGS, "factor", 2)
    assert model.transform(images) == 6
