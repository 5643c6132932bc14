"""Time open-iris, in an environment of its own, and print the seconds as JSON.

benchmarks.speed_default runs this, with a file that holds a synthetic eye and its outlines.
"""

import json
import sys

import iris
import numpy as np

from ._timing import cpu_seconds


def main() -> None:
    eye = np.load(sys.argv[1])
    config = iris.IRISPipeline.load_config(None)
    # Its segmentation would need a download, and is not timed. The stages are called one by one instead.
    config["pipeline"][0]["algorithm"] = {
        "class_name": "iris.MultilabelSegmentationBinarization",
        "params": {},
    }
    nodes = iris.IRISPipeline(config).nodes
    inputs = (
        iris.IRImage(img_data=eye["image"], eye_side="left"),
        iris.NoiseMask(mask=~eye["mask"]),
        iris.GeometryPolygons(pupil_array=eye["pupil"], iris_array=eye["iris"], eyeball_array=eye["eyeball"]),
        iris.EyeOrientation(angle=0.0),
    )

    def encode() -> object:
        response = nodes["filter_bank"].run(nodes["normalization"].run(*inputs))
        return nodes["encoder"].run(nodes["iris_response_refinement"].run(response))

    template, matcher = encode(), iris.HammingDistanceMatcher()
    assert sum(code.size for code in template.iris_codes) == 16_384
    times = {
        "encode": cpu_seconds(encode, budget=2),
        "match": cpu_seconds(lambda: matcher.run(template, template)),
    }
    print(json.dumps(times))


if __name__ == "__main__":
    main()
