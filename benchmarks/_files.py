"""Synthetic eyes as a folder of JPEG files."""

from pathlib import Path

from PIL import Image

from irisfuse.datasets import Dataset, load_folder, make_eyes


def write_eyes(folder: str | Path, n_identities: int, n_images: int) -> Dataset:
    """Write a folder for each identity, of images 320 x 280."""
    eyes = make_eyes(n_identities, n_images, shape=(280, 320), iris_radius=105, random_state=12)
    for number, (image, identity) in enumerate(zip(eyes.images, eyes.identities, strict=True)):
        path = Path(folder, f"eye{identity}", f"{number}.jpg")
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(path, quality=92)
    return load_folder(folder)
