"""Frames a second for Gemma 3 4B: packed probes, beside the paper's per-frame generation.

    python scripts/bench_gemma.py [--weights google/gemma-3-4b-it]

Without --weights it builds the real architecture with random weights, which is fair for timing
only: it makes every probe branch run to its full length. It borrows SmolVLM2's tokenizer for
realistic prompt lengths. --small cuts the model to a few layers, to try the script on a CPU.
"""

import argparse
import time
from itertools import cycle, islice

import torch
import transformers

from sgraph.cli.demo import sample_video
from sgraph.extract.probes import of_subject
from sgraph.extract.vocabulary import Vocabulary
from sgraph.models import branching, precision
from sgraph.models.hub import fetch
from sgraph.models.loading import SMOL, load_model
from sgraph.models.local import LocalModel
from sgraph.models.protocol import Prompt
from sgraph.video import Sampling, open_video, sample

PAPER_TOKENS = 640
TEMPLATE = (
    "{{ bos_token }}user\n{% for part in messages[0]['content'] %}"
    "{{ '<start_of_image>' if part['type'] == 'image' else part['text'] }}{% endfor %}\nmodel\n"
)


def random_gemma(small):
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        fetch(SMOL),
        extra_special_tokens={
            "boi_token": "<start_of_image>",
            "eoi_token": "<end_of_image>",
            "image_token": "<image_soft_token>",
        },
    )
    images = transformers.Gemma3ImageProcessor(size={"height": 896, "width": 896})
    processor = transformers.Gemma3Processor(images, tokenizer, chat_template=TEMPLATE)
    config = transformers.Gemma3Config(
        text_config={
            "hidden_size": 2560,
            "intermediate_size": 10240,
            "num_hidden_layers": 1 if small else 34,
            "sliding_window": 1024,
        },
        vision_config={
            "hidden_size": 1152,
            "intermediate_size": 4304,
            "num_hidden_layers": 1 if small else 27,
            "num_attention_heads": 16,
            "image_size": 896,
            "patch_size": 14,
            "vision_use_head": False,
        },
        image_token_index=tokenizer.image_token_id,
    )
    device = precision.best_device()
    with device:
        network = transformers.AutoModelForImageTextToText.from_config(
            config, dtype=precision.best_dtype(device)
        )
    model = LocalModel("Gemma 3 4B, random weights", network.eval(), processor)
    # Random weights would end every branch and reply at once, which would flatter both methods.
    branching._LEAST_BRANCH, branching._ends, model._ends = 0, lambda *_: False, []
    return model


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weights")
    parser.add_argument("--small", action="store_true")
    arguments = parser.parse_args()
    model = load_model(arguments.weights) if arguments.weights else random_gemma(arguments.small)
    frames = [frame.image for frame in sample(open_video(sample_video()), Sampling.parse("fps:4"))]
    probes = list(of_subject("person", False, Vocabulary()).values())
    jobs = [
        (image, probes)
        for image in islice(cycle(frames), 1 if arguments.small else model.batch_size)
    ]
    model.probe(jobs)
    probed = len(jobs) / min(seconds(lambda: model.probe(jobs)) for _ in range(3))
    tokens = 4 if arguments.small else PAPER_TOKENS
    generated = 1 / seconds(lambda: model.generate([Prompt((frames[0], "Describe it."))], tokens))
    where = torch.cuda.get_device_name() if torch.cuda.is_available() else precision.best_device()
    print(f"{model.name} on {where}, model only, without decoding or detection")
    print(f"probes, {len(jobs)} frames at once: {probed:.2f} frames a second")
    print(
        f"{tokens} tokens a frame: {generated:.3f} frames a second; ratio {probed / generated:.0f}"
    )
