"""The modules of CBAM-DenseNet and SE-CAN."""

import pytest

from irisfuse import nn

torch = pytest.importorskip("torch")


def test_cbam_with_zero_parameters_gives_a_quarter():
    module, maps = nn.CBAM(32), torch.randn(2, 32, 5, 9)
    for parameter in module.parameters():
        torch.nn.init.zeros_(parameter)
    torch.testing.assert_close(module(maps), maps / 4)


@pytest.mark.parametrize("squeeze", [True, False])
def test_can_starts_as_the_identity(squeeze):
    images = torch.rand(2, 1, 9, 11)
    torch.testing.assert_close(nn.CAN(squeeze=squeeze)(images), images)


def test_can_sees_257_pixels():
    network, row = nn.CAN(squeeze=False).eval(), torch.ones(1, 1, 1, 301, requires_grad=True)
    for parameter in network.parameters():
        torch.nn.init.constant_(parameter, 0.1)
    network(row)[0, 0, 0, 150].backward()
    assert row.grad.count_nonzero() == 257


@pytest.mark.parametrize(("attention", "count"), [("every", 4), ("last", 1), ("none", 0)])
def test_densenet_121_has_its_usual_width(attention, count):
    with torch.device("meta"):
        network = nn.DenseNet(4, (6, 12, 24, 16), 32, 1, None, 4, attention, 0.2)
    assert network.dense[0].in_channels == 1024
    assert sum(isinstance(module, nn.CBAM) for module in network.modules()) == count
