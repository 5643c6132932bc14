"""Write a small synthetic gallery, model and template in today's formats, for the tests to keep reading.

Run with: python tools/make_fixtures.py tests/fixtures/v1
Each released format version has its own folder, which is never written again.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

import irisfuse
from irisfuse.datasets import make_eyes
from irisfuse.segmentation import ClassicalSegmenter


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it must not exist")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True)
    ann, ann_again, bob, _ = make_eyes(2, 2, random_state=0).images
    for name, image in (("ann", ann), ("ann-again", ann_again)):
        Image.fromarray(np.asarray(image)).save(folder / f"{name}.png")

    with irisfuse.Gallery(folder / "gallery.db") as gallery:
        gallery.enroll_many(["ann", "bob"], [ann, bob], eyes=["left", None])
        (folder / "ann.template").write_bytes(gallery.templates("ann")[0].to_bytes())
    # The gallery holds a network already, so this model does without one.
    model = irisfuse.recipes.default().set_params(irissegmenter=ClassicalSegmenter())
    irisfuse.save(model.fit([ann, bob], ["ann", "bob"]), folder / "staff.model")


if __name__ == "__main__":
    main()
