"""The network stages, on state files that the tests write."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from irisfuse import Sample, nn
from irisfuse.exceptions import InputError, WeightsError
from irisfuse.features import CNN, VGG16, ResNet152

timm = pytest.importorskip("timm")
torch = pytest.importorskip("torch")

TINY = "test_resnet"
IMAGE = np.random.default_rng(0).integers(0, 256, (64, 96, 3), np.uint8)


def write_state(folder, name, **options):
    torch.manual_seed(0)
    network = timm.create_model(name, **options).eval()
    torch.save(network.state_dict(), folder / "state.pth")
    return network, folder / "state.pth"


def as_tensor(network, image):
    config = network.pretrained_cfg
    return torch.tensor((image / 255 - config["mean"]) / config["std"]).float().permute(2, 0, 1)[None]


def assert_close(ours, expected):
    expected = np.asarray(expected.detach() if torch.is_tensor(expected) else expected)
    np.testing.assert_allclose(ours, expected, atol=1e-4 * np.abs(expected).max())


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return write_state(tmp_path_factory.mktemp("weights"), TINY)


@pytest.fixture
def stage(tiny):
    return CNN(TINY, layer="layer1", grid=(2, 3), size=None, weights=tiny[1], device="cpu")


def test_a_layer_on_a_grid_matches_torch(tiny, stage):
    network = tiny[0]
    maps = network.forward_intermediates(as_tensor(network, IMAGE), indices=[1], intermediates_only=True)[0]
    assert_close(stage.extract(Sample(IMAGE)), torch.nn.AdaptiveAvgPool2d((2, 3))(maps)[0].permute(1, 2, 0))


def test_resnet152_loads_a_local_file(tmp_path):
    network, file = write_state(tmp_path, "resnet152.tv_in1k")
    expected = network.forward_features(as_tensor(network, IMAGE)).mean(dim=(2, 3))
    assert_close(ResNet152(weights=file, size=None, device="cpu").transform([IMAGE]), expected)


def test_vgg16_names_its_layers_as_usual(tmp_path, monkeypatch):
    dense = timm.models.vgg.ConvMlp  # Narrowed, or the state file would take 500 MB.
    monkeypatch.setattr(timm.models.vgg, "ConvMlp", lambda *a, **k: dense(*a, **{**k, "mlp_ratio": 1 / 512}))
    network, file = write_state(tmp_path, "vgg16.tv_in1k")
    pixels, mlp = as_tensor(network, IMAGE), network.pre_logits
    vgg = VGG16(weights=file, size=None, device="cpu")
    before_relu = mlp.fc2(mlp.fc1(torch.nn.AdaptiveAvgPool2d(7)(network.features(pixels))).relu()).flatten(1)
    assert before_relu.shape == (1, 4096)
    assert_close(vgg.transform([IMAGE]), before_relu)
    assert_close(
        vgg.set_params(layer="conv3_3").transform([IMAGE]), network.features[:16](pixels).mean((2, 3))
    )


def test_a_transformers_patches_form_a_map(tmp_path):
    network, file = write_state(tmp_path, "test_vit", num_classes=7)
    image = np.resize(IMAGE, (160, 160, 3))
    patches = network.forward_features(as_tensor(network, image))[0, 1:]
    vit = CNN("test_vit", grid=(2, 1), size=(160, 160), weights=file, device="cpu")
    assert_close(vit.transform([image])[0], patches.unflatten(0, (2, 50)).mean(dim=1).flatten())


@pytest.mark.parametrize("size", [None, (48, 48)])
def test_repainting_masked_pixels_changes_nothing(stage, eyes, strips, size):
    stage.set_params(size=size)
    for sample in (eyes.samples[0], strips[0]):
        repainted = sample.replace(image=np.where(sample.mask, sample.gray, 255))
        np.testing.assert_array_equal(stage.transform([sample]), stage.transform([repainted]))


def test_results_ignore_the_batch_and_other_threads(stage):
    images = [IMAGE, IMAGE[:40, :, 0], IMAGE[::-1], IMAGE[:3, :3]] * 2
    stages = [stage, CNN(**stage.get_params() | {"layer": None, "batch_size": 3})] * 3
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda each: each.transform(images), stages))
    for each, result in zip(stages, results, strict=True):
        assert_close(result, np.vstack([each.transform([image]) for image in images]))


def test_batches_are_bounded_and_later_layers_do_not_run(stage):
    network, seen = nn.load_backbone(TINY, stage.weights, "cpu").network, []
    with (
        network.layer1.register_forward_pre_hook(lambda _, inputs: seen.append(len(inputs[0]))),
        network.layer2.register_forward_pre_hook(lambda *_: pytest.fail("layer2 ran")),
    ):
        stage.set_params(batch_size=2).extract_batch([stage.prepare(Sample(IMAGE))] * 5)
        stage.extract_batch([stage.prepare(Sample(np.zeros((300, 300))))] * 2)
    assert seen == [2, 2, 1, 1, 1]


def test_the_network_is_frozen_and_is_not_pickled(tiny, stage):
    features = stage.fit_transform([IMAGE, IMAGE], [0, 1])
    loaded = nn.load_backbone(TINY, stage.weights, "cpu").network.state_dict()
    assert all(torch.equal(loaded[key], value) for key, value in tiny[0].state_dict().items())
    assert len(pickle.dumps(stage)) < 1000
    assert_close(pickle.loads(pickle.dumps(stage)).transform([IMAGE]), features[:1])


def test_sixteen_bits_give_nearly_the_same_features(stage):
    exact = stage.transform([IMAGE])[0]
    assert np.corrcoef(stage.set_params(precision="bfloat16").transform([IMAGE])[0], exact)[0, 1] > 0.999


def test_a_failed_download_names_the_model_and_the_option(monkeypatch):
    def fail(*args, **options):
        raise ConnectionError("no route")

    monkeypatch.setattr(timm, "create_model", fail)
    with pytest.raises(WeightsError, match=r"resnet152.*weights=.*no route"):
        ResNet152().transform([IMAGE])


@pytest.mark.parametrize("content", ["missing", "text", "empty", "partial"])
def test_a_bad_file_never_leaves_random_weights(tiny, stage, tmp_path, content):
    file = tmp_path / "bad.pth"
    if content == "text":
        file.write_text("not weights")
    elif content != "missing":
        torch.save({} if content == "empty" else dict(list(tiny[0].state_dict().items())[1:]), file)
    with pytest.raises(WeightsError, match=TINY):
        stage.set_params(weights=file).transform([IMAGE])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"backbone": "resnet15"}, "no backbone"),
        ({"layer": "layer9"}, "layer4"),
        ({"layer": "fc", "size": (64, 64)}, "too small"),
        ({"size": 224}, "size"),
        ({"device": "abacus"}, "device"),
        ({"precision": "int8"}, "precision"),
        ({"batch_size": 0}, "batch_size"),
    ],
)
def test_bad_parameters_are_named(stage, options, message):
    with pytest.raises(InputError, match=message):
        stage.set_params(**options).transform([IMAGE])


def test_mixed_precision_leaves_the_cpu_exact(stage):
    exact = stage.transform([IMAGE])
    np.testing.assert_array_equal(stage.set_params(precision="mixed").transform([IMAGE]), exact)
