from ._backbone import Backbone as Backbone
from ._backbone import load_backbone as load_backbone
from ._device import pick_device as pick_device
from ._unet import UNet as UNet
from ._unet_training import load_unet as load_unet
from ._unet_training import save_unet as save_unet
from ._unet_training import train_unet as train_unet
