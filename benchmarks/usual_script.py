"""What people write today: DINOv2-small through transformers, then HDBSCAN.

python -m benchmarks.usual_script FOLDER
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pillow_heif
import torch
from PIL import Image
from sklearn.cluster import HDBSCAN
from transformers import AutoImageProcessor, AutoModel

MODEL, BATCH = "facebook/dinov2-small", 8


def embed(paths):
    processor, model = (
        AutoImageProcessor.from_pretrained(MODEL),
        AutoModel.from_pretrained(MODEL).eval(),
    )
    started, batches = time.perf_counter(), []
    for start in range(0, len(paths), BATCH):
        images = [Image.open(path).convert("RGB") for path in paths[start : start + BATCH]]
        with torch.inference_mode():
            tokens = model(**processor(images=images, return_tensors="pt")).pooler_output
        batches.append(torch.nn.functional.normalize(tokens).numpy())
    return np.concatenate(batches), time.perf_counter() - started


def group(vectors):
    labels = HDBSCAN(min_cluster_size=2, min_samples=1, copy=True).fit_predict(vectors)
    return np.where(labels < 0, len(labels) + np.arange(len(labels)), labels)


if __name__ == "__main__":
    pillow_heif.register_heif_opener()
    vectors, embedding_seconds = embed(sorted(Path(sys.argv[1]).rglob("*.*")))
    found = {"labels": group(vectors).tolist(), "vectors": vectors.tolist()}
    print(json.dumps({"embedding_seconds": embedding_seconds, **found}))
