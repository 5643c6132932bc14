from ._pca import PCASelector as PCASelector
