from ._dataset import Dataset as Dataset
