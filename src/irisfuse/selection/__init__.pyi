from ._cluster_pca import ClusterPCASelector as ClusterPCASelector
from ._cluster_pca import FuzzyClusters as FuzzyClusters
from ._cluster_pca import fuzzy_c_means as fuzzy_c_means
from ._gabfo import GABFOSelector as GABFOSelector
from ._pca import PCASelector as PCASelector
from ._threshold_code import ThresholdCode as ThresholdCode
