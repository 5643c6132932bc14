import copy

import pytest

torch = pytest.importorskip("torch")

from irisfuse.nn._convolutions import DenseConv, WinogradConv, quicken  # noqa: E402


@pytest.mark.parametrize("shape", [(1, 1, 1), (3, 4, 8), (2, 7, 13), (20, 14, 14)])
@pytest.mark.parametrize("bias", [True, False])
def test_winograd_gives_the_plain_convolution(shape, bias):
    torch.manual_seed(0)
    plain, maps = torch.nn.Conv2d(5, 3, 3, padding=1, bias=bias), torch.randn(shape[0], 5, *shape[1:])
    torch.testing.assert_close(WinogradConv(plain)(maps), plain(maps), atol=1e-4, rtol=0)


@pytest.mark.parametrize("size", [(3, 2), (3, 5)])
def test_a_dense_layer_gives_the_plain_convolution(size):
    torch.manual_seed(0)
    plain, maps = torch.nn.Conv2d(5, 4, (3, 2)), torch.randn(2, 5, *size)
    torch.testing.assert_close(DenseConv(plain)(maps), plain(maps))


def test_other_convolutions_are_left_alone():
    torch.manual_seed(0)
    forms = [{}, {"stride": 2}, {"dilation": 2}, {"groups": 2}, {"padding_mode": "circular"}]
    plain = torch.nn.Sequential(*(torch.nn.Conv2d(128, 128, 3, padding=1, **form) for form in forms))
    quick, maps = copy.deepcopy(plain), torch.randn(1, 128, 12, 12)
    quicken(quick)
    assert [type(layer) for layer in quick] == [WinogradConv, *[torch.nn.Conv2d] * 4]
    torch.testing.assert_close(quick(maps), plain(maps), atol=1e-5, rtol=0)
