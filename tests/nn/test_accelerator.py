"""The networks on CUDA or MPS, against the CPU."""

import numpy as np
import pytest

from irisfuse.features import CNN, IntensityMap
from irisfuse.matching import CBAMDenseNet
from irisfuse.preprocessing import SECAN

timm = pytest.importorskip("timm")
torch = pytest.importorskip("torch")


@pytest.mark.skipif(not torch.accelerator.is_available(), reason="there is no accelerator")
def test_an_accelerator_trains_and_agrees_with_the_cpu(eyes, strips, tmp_path):
    def on_both(stage, inputs):
        return [stage.set_params(device=device).transform(inputs) for device in ("auto", "cpu")]

    torch.manual_seed(0)
    torch.save(timm.create_model("test_resnet").state_dict(), tmp_path / "state.pth")
    for precision in ("float32", "mixed"):
        extractor = CNN("test_resnet", weights=tmp_path / "state.pth", precision=precision)
        found, expected = on_both(extractor, strips[:4])
        np.testing.assert_allclose(found, expected, atol=0.02 * np.abs(expected).max())

    denoiser = SECAN(n_steps=60).fit(strips)
    losses = denoiser.history_["loss"]
    assert np.mean(losses[-20:]) < np.mean(losses[:20])
    [found], [expected] = on_both(denoiser, strips[:1])
    np.testing.assert_allclose(found.image.astype(int), expected.image, atol=2)

    maps = IntensityMap().transform(strips)
    matcher = CBAMDenseNet(validation=0).fit(maps, eyes.identities)
    assert matcher.history_["loss"][-1] < matcher.history_["loss"][0]
    found, expected = on_both(matcher, maps)
    assert (found * expected).sum(axis=1).min() > 0.999
