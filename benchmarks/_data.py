"""The real data sets, from the folder that IRISFUSE_DATA names."""

import os
import sys
from pathlib import Path

from irisfuse.datasets import Dataset, load_folder


def data_folder() -> Path:
    """The folder that holds a table for each set, such as iitd.csv."""
    if "IRISFUSE_DATA" not in os.environ:
        sys.exit("Set IRISFUSE_DATA to the folder that holds the data sets' tables.")
    return Path(os.environ["IRISFUSE_DATA"])


def load_set(name: str) -> Dataset:
    return load_folder(data_folder() / f"{name}.csv")
