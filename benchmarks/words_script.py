"""SigLIP 2 in float through transformers, on the captioned photos.

python -m benchmarks.words_script FOLDER CAPTIONS.json
"""

import json
import sys
import time
from pathlib import Path
from statistics import median

import torch
from PIL import Image
from transformers import AutoModel, AutoProcessor

from exempla.features.siglip.model import REPOSITORY, REVISION

BATCH = 8


@torch.inference_mode()
def main(folder, captions):
    model = AutoModel.from_pretrained(REPOSITORY, revision=REVISION).eval()
    processor = AutoProcessor.from_pretrained(REPOSITORY, revision=REVISION)
    names, pictures, started = list(captions), [], time.perf_counter()
    for start in range(0, len(names), BATCH):
        images = [Image.open(folder / at).convert("RGB") for at in names[start : start + BATCH]]
        inputs = processor(images=images, return_tensors="pt")
        pictures.append(model.get_image_features(**inputs).pooler_output)
    found = {"embedding_seconds": time.perf_counter() - started}
    pictures, hits, times = torch.nn.functional.normalize(torch.cat(pictures)), 0, []
    for at, caption in enumerate(captions.values()):
        started = time.perf_counter()
        inputs = processor(
            text=[caption.lower()], padding="max_length", max_length=64, return_tensors="pt"
        )
        text = model.get_text_features(**inputs).pooler_output[0]
        times.append(time.perf_counter() - started)
        hits += int((pictures @ text).argmax() == at)
    print(json.dumps(found | {"text_seconds": median(times), "first": hits / len(names)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), json.loads(Path(sys.argv[2]).read_text("utf-8")))
