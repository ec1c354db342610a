"""How people audit today: the usual script's vectors, then cleanlab and cleanvision.

python -m benchmarks.audit_script FOLDER, which holds train and test
"""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
from cleanlab import Datalab
from cleanvision import Imagelab


def cleanlab_issues(vectors, labels, *kinds):
    with redirect_stdout(sys.stderr):
        lab = Datalab({"label": list(labels)}, label_name="label", verbosity=0)
        lab.find_issues(features=vectors, issue_types={kind: {} for kind in kinds})
    return [lab.get_issues(kind) for kind in kinds]


def main(folder):
    from benchmarks.usual_script import embed

    paths = sorted(folder.rglob("*.jpg"))
    vectors, names = embed(paths)[0], np.array(list(map(str, paths)))
    labels = np.array([path.parent.name for path in paths])
    is_train = np.array([path.parts[-3] == "train" for path in paths])
    cleanlab_issues(vectors[is_train], labels[is_train], "label", "outlier")
    (near,) = cleanlab_issues(vectors, labels, "near_duplicate")
    with redirect_stdout(sys.stderr):
        lab = Imagelab(data_path=str(folder))
        lab.find_issues(verbose=False)
    sets = {
        "cleanlab": [
            [str(names[at]), *names[own].tolist()]
            for at, own in enumerate(near["near_duplicate_sets"])
        ],
        "cleanvision": lab.info["exact_duplicates"]["sets"] + lab.info["near_duplicates"]["sets"],
    }
    print(json.dumps(sets))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
