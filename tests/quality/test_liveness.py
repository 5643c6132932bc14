from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest

from irisfuse.exceptions import InputError, InputTypeError, MissingFileError, UnreadableImageError
from irisfuse.quality import check_liveness, read_video

BLANK = np.zeros((240, 320), np.uint8)


@pytest.fixture(scope="module")
def eye(eyes):
    """Draw one eye with its pupil scaled, and the iris stretched to follow."""
    sample = eyes.samples[0]
    pupil, iris = sample.geometry.pupil, sample.geometry.iris
    y, x = np.indices(sample.mask.shape) - np.array([pupil.y, pupil.x])[:, None, None]
    radii = np.hypot(x, y) + 1e-9

    def draw(scale):
        knots = [0, scale * pupil.radius, 0.9 * iris.radius, 1000]
        stretch = np.interp(radii, knots, [0, pupil.radius, *knots[2:]]) / radii
        return cv2.remap(sample.image, *np.float32([pupil.x + x * stretch, pupil.y + y * stretch]), 1)

    return draw


def filmed(images, zooms=(0.8, 1.2)):
    random = np.random.default_rng(0)
    for place, (image, zoom) in enumerate(zip(images, np.linspace(*zooms, len(images)), strict=True)):
        motion = cv2.getRotationMatrix2D((160, 120), random.normal(0, 2), zoom)
        motion[:, 2] += random.normal(0, 3, 2)
        frame = cv2.warpAffine(image, motion, (320, 240), borderMode=cv2.BORDER_REPLICATE)
        gain = 0.7 if place < len(images) / 2 else 1.2
        yield np.clip(gain * frame + random.normal(0, 3, frame.shape), 0, 255).astype(np.uint8)


def test_a_response_is_measured_while_the_eye_comes_nearer_and_blinks(eye):
    result = check_liveness(filmed([eye(1)] * 5 + [BLANK] + [eye(0.85)] * 5))
    assert result
    assert result.change == pytest.approx(0.15, abs=0.025)
    assert np.flatnonzero(np.isnan(result.ratios)).tolist() == [5]
    assert str(result).startswith("live")


def test_a_moving_still_is_not_live(eyes):
    for image in eyes.images[::6]:
        result = check_liveness(filmed([image] * 10))
        assert not result
        assert result.status == "no_response"
        assert result.change < 0.02


def test_two_odd_frames_are_not_a_response(eye):
    assert not check_liveness([eye(1)] * 5 + [eye(0.7)] * 2 + [eye(1)] * 5)


@pytest.mark.parametrize("part", ["pupil", "iris"])
def test_boundaries_that_drift_on_a_still_are_not_a_response(eyes, part):
    sample = eyes.samples[0]
    boundary = getattr(sample.geometry, part)
    drifted = replace(sample.geometry, **{part: replace(boundary, radius=0.9 * boundary.radius)})
    result = check_liveness([sample] * 5 + [sample.replace(geometry=drifted)] * 5, segmenter="passthrough")
    assert np.ptp(result.ratios) > 0.09 * result.ratios.max()
    assert result.change < 0.01


def test_with_a_light_only_a_constriction_after_it_counts(eye):
    frames = [eye(1)] * 3 + [eye(0.8)] * 6
    assert check_liveness(frames, light_on=3, window=3)
    assert not check_liveness(frames, light_on=6, window=3)
    assert not check_liveness(frames[::-1], light_on=6, window=3)
    assert "each side of frame 8" in check_liveness(frames, light_on=8, window=3).reason


def test_too_few_pupils_are_unusable_with_the_cause(eye):
    result = check_liveness([eye(1), BLANK, BLANK])
    assert not result
    assert str(result) == "unusable: 1 of 3 frames show the pupil, and 10 must; in 2, no open eye was found"
    assert check_liveness([]).status == "unusable"


def test_a_video_is_read_in_rgb_and_checked(eye, tmp_path):
    path = tmp_path / "eye.avi"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), 10, (320, 240))
    for scale in [1] * 5 + [0.8] * 5:
        writer.write((eye(scale)[..., None] * [0.7, 0.9, 1]).astype(np.uint8))
    writer.release()
    frames = np.array(list(read_video(path)))
    assert frames.shape == (10, 240, 320, 3)
    assert frames[..., 0].mean() > frames[..., 2].mean()
    assert check_liveness(path)


def test_mistakes_are_named(tmp_path):
    (tmp_path / "notes.mp4").write_text("not a video")
    with pytest.raises(UnreadableImageError, match=r"notes\.mp4"):
        check_liveness(tmp_path / "notes.mp4")
    with pytest.raises(MissingFileError, match=r"none\.mp4"):
        read_video(tmp_path / "none.mp4")
    with pytest.raises(InputError, match="sequence of images"):
        check_liveness(BLANK)
    with pytest.raises(InputTypeError, match="sequence of images"):
        check_liveness(0)
    with pytest.raises(InputError, match="min_change"):
        check_liveness([], min_change=0)


@pytest.mark.parametrize("half", [np.s_[:, :320], np.s_[:, 320:]])
def test_a_real_reflex_is_live_and_the_rest_before_it_is_not(real_data, half):
    video = read_video(real_data / "pupil-reflex" / "example_video.mp4")
    frames = [frame[half] for frame in islice(video, 0, 200, 5)]
    assert check_liveness(frames)
    assert not check_liveness(frames[:16])
