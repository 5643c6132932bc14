from ._cnn import CNN as CNN
from ._cnn import VGG16 as VGG16
from ._cnn import ResNet152 as ResNet152
from ._hog import HOG as HOG
from ._iris_code import IrisCode as IrisCode
from ._lbp import LBP as LBP
from ._meemd import MEEMD as MEEMD
