"""Frames a second for Gemma 3 4B: packed probes, beside the paper's per-frame generation.

    python scripts/bench_gemma.py [--batch 1 8 32] [--weights google/gemma-3-4b-it]

Without --weights it downloads nothing, and builds the real architecture with random weights. That
is fair for timing only: every probe branch runs to its full length, and every word is one token.
--small makes the network thin and shallow, to try the script on a CPU.
"""

import argparse
import re
import time
from functools import partial
from itertools import cycle, islice

import torch
import transformers
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers

from sgraph.cli.demo import sample_video
from sgraph.extract.describe.probes import of_subject
from sgraph.language.vocabulary import Vocabulary
from sgraph.models import precision
from sgraph.models.loading import load_model
from sgraph.models.local import branching
from sgraph.models.local.model import LocalModel
from sgraph.models.protocol import Prompt
from sgraph.video import Sampling, open_video, sample

PAPER_TOKENS = 640
DESCRIBE = "Describe it."
PROBES = list(of_subject("person", False, Vocabulary()).values())
TEMPLATE = (
    "{{ bos_token }}<start_of_turn>user\n{% for part in messages[0]['content'] %}"
    "{{ '<start_of_image>' if part['type'] == 'image' else part['text'] }}{% endfor %}"
    "<end_of_turn>\n{{ '<start_of_turn>model\\n' }}"
)
PIECE = r" ?\w+|\n+|\W"
TEXT = {
    "vocab_size": 262_208,
    "hidden_size": 2560,
    "intermediate_size": 10240,
    "num_hidden_layers": 34,
    "num_attention_heads": 8,
    "num_key_value_heads": 4,
    "head_dim": 256,
    "sliding_window": 1024,
}
VISION = {
    "hidden_size": 1152,
    "intermediate_size": 4304,
    "num_hidden_layers": 27,
    "num_attention_heads": 16,
    "image_size": 896,
    "patch_size": 14,
    "vision_use_head": False,
}
SMALL = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1}


def word_tokenizer():
    """A token for each word of the prompts, and made-up words up to Gemma's vocabulary size."""
    texts = ["user\n\n\nmodel\n.\n\n", DESCRIBE]
    texts += [text for probe in PROBES for text in (probe.question, probe.opening, *probe.options)]
    pieces = {piece for text in texts for piece in re.findall(PIECE, f"{text} {text}")}
    words = ["<pad>", "<eos>", "<bos>", "<unk>", *sorted(pieces)]
    words += [f" w{index}" for index in range(len(words), 2**18)]
    core = Tokenizer(models.WordLevel({word: index for index, word in enumerate(words)}, "<unk>"))
    core.pre_tokenizer = pre_tokenizers.Split(Regex(PIECE), "isolated")
    core.decoder = decoders.Fuse()
    core.add_special_tokens(["<start_of_turn>", "<end_of_turn>"])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core,
        **{f"{name}_token": f"<{name}>" for name in ("pad", "eos", "bos", "unk")},
        extra_special_tokens={
            "boi_token": "<start_of_image>",
            "eoi_token": "<end_of_image>",
            "image_token": "<image_soft_token>",
        },
    )


def random_gemma(small):
    tokenizer = word_tokenizer()
    images = transformers.Gemma3ImageProcessor(size={"height": 896, "width": 896})
    processor = transformers.Gemma3Processor(images, tokenizer, chat_template=TEMPLATE)
    config = transformers.Gemma3Config(
        text_config=TEXT | SMALL | {"head_dim": 8} if small else TEXT,
        vision_config=VISION | SMALL | {"num_attention_heads": 1} if small else VISION,
        image_token_index=tokenizer.image_token_id,
    )
    device = precision.best_device()
    with device:
        network = transformers.AutoModelForImageTextToText.from_config(
            config, dtype=precision.best_dtype(device)
        )
    name = f"Gemma 3, {network.num_parameters() / 1e6:,.0f} million random weights"
    model = LocalModel(name, network.eval(), processor)
    # Random weights would end every branch and reply at once, which would flatter both methods.
    branching._LEAST_BRANCH, branching._ends, model._ends = 0, lambda *_: False, []
    return model


def clock():
    """An accelerator works on after a call has returned, so wait for it."""
    if torch.accelerator.is_available():
        torch.accelerator.synchronize()
    return time.perf_counter()


def seconds(work):
    started = clock()
    work()
    return clock() - started


def rates(model, images, tokens):
    """Frames a second for probes and for generation, each after a run to warm up."""
    probe = partial(model.probe, [(image, PROBES) for image in images])
    generate = partial(model.generate, [Prompt((image, DESCRIBE)) for image in images])
    probe()
    probed = len(images) / min(seconds(probe) for _ in range(3))
    generate(2)
    return probed, len(images) / seconds(partial(generate, tokens))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weights")
    parser.add_argument("--small", action="store_true")
    parser.add_argument("--batch", type=int, nargs="+", help="how many frames at once")
    arguments = parser.parse_args()
    sizes = arguments.batch or ([1, 2] if arguments.small else [1, 8, 32, 64])
    if min(sizes) < 1:
        parser.error("--batch must be 1 or more")
    model = load_model(arguments.weights) if arguments.weights else random_gemma(arguments.small)
    frames = [frame.image for frame in sample(open_video(sample_video()), Sampling.parse("fps:4"))]
    tokens = 4 if arguments.small else PAPER_TOKENS
    where = torch.cuda.get_device_name() if torch.cuda.is_available() else precision.best_device()
    print(f"{model.name} on {where}: frames a second, without decoding or detection")
    print(f"{'at once':>8}{'probes':>10}{f'{tokens} tokens':>12}{'ratio':>8}", flush=True)
    for size in sizes:
        try:
            probed, generated = rates(model, list(islice(cycle(frames), size)), tokens)
        except torch.OutOfMemoryError:
            print(f"{size:>8}  out of memory", flush=True)
        else:
            print(
                f"{size:>8}{probed:>10.2f}{generated:>12.3f}{probed / generated:>8.1f}", flush=True
            )


if __name__ == "__main__":
    main()
