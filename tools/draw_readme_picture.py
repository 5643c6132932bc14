"""Draw the README's picture, from a synthetic eye."""

from pathlib import Path

from matplotlib.figure import Figure

from irisfuse import plot, recipes
from irisfuse.datasets import make_eyes

if __name__ == "__main__":
    model, image = recipes.default(), make_eyes(1, 1, shape=(360, 440), random_state=3).images[0]
    eye, strip, code = (model[:stop].transform([image])[0] for stop in (2, 3, 4))
    figure = Figure((11, 3.6), layout="constrained")
    axes = figure.subplot_mosaic("AB;AC", width_ratios=[2, 3], height_ratios=[2, 3])
    plot.segmentation(eye, axes["A"])
    plot.strip(strip, axes["B"]).set(xlabel="", xticks=[])
    plot.code(code, axes["C"])
    figure.savefig(Path(__file__).parents[1] / "docs/images/stages.png", dpi=80)
