from ._dataset import Dataset as Dataset
from ._files import find_images as find_images
from ._load_folder import load_folder as load_folder
from ._make_eyes import SyntheticEyes as SyntheticEyes
from ._make_eyes import make_eyes as make_eyes
from ._make_eyes import make_non_eyes as make_non_eyes
