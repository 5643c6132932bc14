"""A small application: enrol people in a gallery, and then check their claims at a door."""

import tempfile
from pathlib import Path

import numpy as np

from irisfuse import Gallery, Status, datasets
from irisfuse.exceptions import DuplicateError, UnknownIdentityError, UnusableImageError

FOLDER = None  # Your own labelled images, such as "CASIA-Iris-Interval".

ANSWERS = {Status.MATCH: "come in", Status.NO_MATCH: "refused", Status.UNUSABLE: "please look at the camera"}


def enrol(gallery, badge, images):
    try:
        return f"enrolled from {gallery.enroll(badge, images).enrolled} images"
    except (UnusableImageError, DuplicateError) as error:
        return f"not enrolled. {error}"


def admit(gallery, badge, image):
    """Say only what the visitor needs: a distance would help a forger. Matching does not stop spoofs."""
    try:
        return ANSWERS[gallery.verify(badge, image).status]
    except UnknownIdentityError:
        return ANSWERS[Status.NO_MATCH]


if __name__ == "__main__":
    data = datasets.load_folder(FOLDER) if FOLDER else datasets.make_eyes(3, 3)
    eyes, counts = np.unique(data.identities, return_counts=True)
    ann, bob, stranger = (list(data[data.identities == eye].images) for eye in eyes[counts >= 3][:3])

    # A real application keeps its file.
    with tempfile.TemporaryDirectory() as folder, Gallery(Path(folder, "door.db")) as gallery:
        print("Ann:", enrol(gallery, "ann", ann[:2]))
        print("Bob:", enrol(gallery, "bob", bob[:2]))
        print("Bob, under another name:", enrol(gallery, "robert", bob[2:3]))
        print("Ann at the door:", admit(gallery, "ann", ann[2]))
        print("A stranger with her badge:", admit(gallery, "ann", stranger[0]))
        print("A covered camera:", admit(gallery, "ann", np.zeros((240, 320), np.uint8)))
        gallery.remove("ann")
        print("Ann, after she has left:", admit(gallery, "ann", ann[2]))
