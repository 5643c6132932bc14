"""Features from frozen, pretrained networks."""

from collections import defaultdict
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from irisfuse import nn
from irisfuse.core import BatchExtractor, Sample, check_count, check_shape, import_extra
from irisfuse.exceptions import InputError
from irisfuse.preprocessing import resize_image

from ._pooling import Grid, pool_means
from ._region import Region

_USUAL_PIXELS = 224 * 224
_MOST_ON_A_CPU = 4  # Images of that size. The maps of more would outgrow its cache.
# The usual names of VGG16's layers. A convolution is read after its ReLU, and a dense layer before.
_VGG16_LAYERS = {
    f"conv{block}_{number}": f"features.{index}"
    for block, indices in enumerate([(1, 3), (6, 8), (11, 13, 15), (18, 20, 22), (25, 27, 29)], 1)
    for number, index in enumerate(indices, 1)
} | {"fc6": "pre_logits.fc1", "fc7": "pre_logits.fc2"}


class _Input(NamedTuple):
    image: NDArray[np.uint8]
    usable: NDArray[np.float32]


class CNN(BatchExtractor):
    """One layer of a frozen `timm` network, averaged over the usable part of each cell of a grid.

    Masked-out pixels are filled from the usable ones before the network sees them. The network is
    loaded on first use, is shared within the process, and is not saved with the stage.
    It needs the extra ``irisfuse[cnn]``.

    Parameters
    ----------
    backbone : str
        Any timm model, such as ``"resnet50"`` or ``"convnext_tiny.fb_in1k"``.
    layer : str, optional
        A module's name, such as ``"layer2"``; nothing after it is run. By default, the last feature map.
    grid : (int, int)
        Rows and columns of cells. The vector has ``rows * columns * channels`` values.
    size : (int, int) or None
        The rows and columns to which images are resized. ``None`` leaves them as they are.
    weights : path, optional
        A local state file, safetensors or PyTorch's. By default timm downloads the pretrained weights.
    device : str
        A torch device. ``"auto"`` takes CUDA or MPS if there is one.
    precision : {"float32", "mixed", "bfloat16", "float16"}
        Sixteen bits are faster on hardware that has them, and much slower on any other. ``"mixed"`` uses
        them on an accelerator only, and only in the layers that bear it.
    batch_size : int
        The most images in the network at once; fewer if they are larger than 224 x 224, or on a CPU.

    Examples
    --------
    >>> stage = CNN("resnet50", layer="layer2", grid=(4, 16), size=None)
    >>> stage.transform([np.zeros((64, 512))]).shape  # doctest: +SKIP
    (1, 32768)
    """

    def __init__(
        self,
        backbone: str = "resnet50",
        *,
        layer: str | None = None,
        grid: Grid = (1, 1),
        size: tuple[int, int] | None = (224, 224),
        weights: str | PathLike[str] | None = None,
        device: str = "auto",
        precision: str = "mixed",
        batch_size: int = 16,
    ) -> None:
        self.backbone = backbone
        self.layer = layer
        self.grid = grid
        self.size = size
        self.weights = weights
        self.device = device
        self.precision = precision
        self.batch_size = batch_size

    @property
    def chunk_size(self) -> int:  # type: ignore[override]
        """A thread takes one batch at a time."""
        return check_count("batch_size", self.batch_size)

    def prepare(self, sample: Sample) -> _Input:
        """Fill and resize one sample."""
        region = Region.of(sample, color=True)
        shape = region.mask.shape if self.size is None else check_shape("size", self.size, most=4096)
        image = resize_image(region.filled(), shape)
        return _Input(image if image.ndim == 3 else np.dstack([image] * 3), region.mask.astype(np.float32))

    def extract_batch(self, prepared: list[_Input]) -> list[NDArray[np.float32]]:
        """Give each sample's features, as (rows, columns, channels)."""
        grid = check_shape("grid", self.grid)
        import_extra("timm", "cnn")
        network = nn.load_backbone(self.backbone, self.weights, self.device, self.precision)
        places_by_shape = defaultdict(list)
        for place, item in enumerate(prepared):
            places_by_shape[item.image.shape].append(place)
        most = min(self.chunk_size, _MOST_ON_A_CPU) if network.device.type == "cpu" else self.chunk_size
        pooled = {}
        for (height, width, _), places in places_by_shape.items():
            step = max(min(self.chunk_size, most * _USUAL_PIXELS // (height * width)), 1)
            for start in range(0, len(places), step):
                batch = places[start : start + step]
                maps = network.run(np.stack([prepared[place].image for place in batch]), self._module_name())
                for place, values in zip(batch, maps, strict=True):
                    pooled[place] = self._pool(values, prepared[place].usable, grid)
        return [pooled[place] for place in range(len(prepared))]

    def _module_name(self) -> str | None:
        is_vgg16 = self.backbone.partition(".")[0] == "vgg16"
        return _VGG16_LAYERS.get(self.layer, self.layer) if is_vgg16 and self.layer else self.layer

    def _pool(self, values: NDArray[np.float32], usable: NDArray[np.float32], grid: Grid) -> NDArray[Any]:
        height, width, _ = values.shape
        if self.size is not None and (grid[0] > height or grid[1] > width):
            raise InputError(
                f"At size={self.size}, layer={self.layer!r} gives a map of {height} x {width}, too small for "
                f"grid={grid}. Choose an earlier layer or a coarser grid."
            )
        return pool_means(values, resize_image(usable, (height, width)), grid)


class VGG16(CNN):
    """ImageNet's VGG16; by default the 4,096 values of its second dense layer, before the ReLU.

    The parameters are those of :class:`CNN`. ``layer`` also takes the usual names, from ``"conv1_1"``
    to ``"conv5_3"`` (after the ReLU), ``"fc6"`` and ``"fc7"``. After *Very Deep Convolutional Networks for
    Large-Scale Image Recognition*.

    Examples
    --------
    >>> stage = VGG16(layer="conv3_3", grid=(4, 16), size=None)
    >>> stage.transform([np.zeros((64, 512))]).shape  # doctest: +SKIP
    (1, 16384)
    """

    def __init__(
        self,
        *,
        layer: str | None = "fc7",
        grid: Grid = (1, 1),
        size: tuple[int, int] | None = (224, 224),
        weights: str | PathLike[str] | None = None,
        device: str = "auto",
        precision: str = "mixed",
        batch_size: int = 16,
    ) -> None:
        super().__init__(
            "vgg16.tv_in1k",
            layer=layer,
            grid=grid,
            size=size,
            weights=weights,
            device=device,
            precision=precision,
            batch_size=batch_size,
        )


class ResNet152(CNN):
    """ImageNet's ResNet-152; by default the 2,048 averages of its last feature map.

    The parameters are those of :class:`CNN`. Its stages are ``"layer1"`` to ``"layer4"``. After *Deep
    Residual Learning for Image Recognition*.

    Examples
    --------
    >>> ResNet152().transform([np.zeros((64, 512))]).shape  # doctest: +SKIP
    (1, 2048)
    """

    def __init__(
        self,
        *,
        layer: str | None = None,
        grid: Grid = (1, 1),
        size: tuple[int, int] | None = (224, 224),
        weights: str | PathLike[str] | None = None,
        device: str = "auto",
        precision: str = "mixed",
        batch_size: int = 16,
    ) -> None:
        super().__init__(
            "resnet152.tv_in1k",
            layer=layer,
            grid=grid,
            size=size,
            weights=weights,
            device=device,
            precision=precision,
            batch_size=batch_size,
        )
