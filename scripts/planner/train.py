"""Train the question tagger, and write it to sgraph/answer/planner as 8-bit ONNX.

    pip install -e ".[train]" && python scripts/planner/train.py

It takes about 20 minutes on one core. With --hold-out, a tenth of the questions are kept back
and the share of them that is tagged wholly right is printed. With --resume, training goes on from
the shipped weights, which takes a quarter of the epochs.
"""

import random
import tempfile
import zlib
from pathlib import Path

import click
import markup
import onnx
import torch
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup
from variation import Variation

from sgraph.answer.planner import tagger
from sgraph.answer.planner.tags import CLAUSES, INTENTS, MEANINGS, ROLES

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
HEADS = {"role": ROLES, "clause": CLAUSES, "is_asked": (False, True), "meaning": MEANINGS}
BATCH = 32
# When training is resumed, the new questions come so many more times in an epoch.
REPEATS = 4
NO_LABEL = -100


class Network(torch.nn.Module):
    """The intent from the mean of the tokens, and each word's tags from its first token."""

    def __init__(self):
        super().__init__()
        self.encoder = AutoModel.from_pretrained(
            ENCODER, add_pooling_layer=False, attn_implementation="eager"
        )
        width = self.encoder.config.hidden_size
        self.intent = torch.nn.Linear(width, len(INTENTS))
        self.heads = torch.nn.ModuleList(torch.nn.Linear(width, len(h)) for h in HEADS.values())

    def forward(self, ids, mask):
        states = self.encoder.embeddings(input_ids=ids, token_type_ids=torch.zeros_like(ids))
        hidden = (1 - mask[:, None, None, :].float()) * -1e4
        states = self.encoder.encoder(states, attention_mask=hidden).last_hidden_state
        mean = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return self.intent(mean), *(head(states) for head in self.heads)


def restore(network):
    """Load the shipped weights. Tags that were added since then keep their random rows."""
    graph = onnx.load(tagger.WEIGHTS).graph
    saved = {t.name: torch.tensor(onnx.numpy_helper.to_array(t)) for t in graph.initializer}

    def widened(name):
        values = saved[f"{name}_quantized"].float() - saved[f"{name}_zero_point"]
        return values * saved[f"{name}_scale"]

    # The export drops the names of matrices, but the node that uses one is named for its module.
    for node in (node for node in graph.node if node.op_type == "MatMulInteger"):
        module = ".".join(node.name.split("/")[1:-1]).replace("encoder", "encoder.encoder")
        saved[f"{module}.weight"] = widened(node.input[1].removesuffix("_quantized")).T
    for name, weights in network.state_dict().items():
        values = saved[name] if name in saved else widened(name)
        weights[: len(values)] = values


def tensors(tokenizer, examples):
    texts = [[word.text for word in example.words] for example in examples]
    encoded = tokenizer(texts, is_split_into_words=True, padding=True, return_tensors="pt")
    labels = torch.full((len(HEADS), *encoded.input_ids.shape), NO_LABEL)
    for row, example in enumerate(examples):
        for position, index in enumerate(encoded.word_ids(row)):
            if index is not None:
                word = example.words[index]
                tags = [values.index(getattr(word, name)) for name, values in HEADS.items()]
                tags[-1] = tags[-1] if word.role == "V" else NO_LABEL
                labels[:, row, position] = torch.tensor(tags)
    intents = torch.tensor([INTENTS.index(example.intent) for example in examples])
    return encoded.input_ids, encoded.attention_mask, [intents, *labels]


def batches(examples):
    """Questions of like length go together, which saves half the time."""
    ordered = sorted(examples, key=lambda example: len(example.words) + 3 * random.random())
    found = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
    return random.sample(found, len(found))


def train(network, tokenizer, examples, epochs, rate):
    variation = Variation(examples, seed=0)
    heads = [*network.intent.parameters(), *network.heads.parameters()]
    # Frozen word vectors keep unseen words beside their seen neighbours.
    network.encoder.embeddings.word_embeddings.requires_grad_(False)
    groups = [{"params": network.encoder.parameters(), "lr": rate}, {"params": heads, "lr": 2e-3}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.02, fused=True)
    steps = epochs * (len(examples) // BATCH + 1)
    schedule = get_linear_schedule_with_warmup(optimiser, steps // 15, steps)
    network.train()
    for epoch in range(epochs):
        losses = []
        for batch in batches(variation.epoch()):
            ids, mask, labels = tensors(tokenizer, batch)
            with torch.autocast("cpu", torch.bfloat16):
                outputs = network(ids, mask)
            loss = sum(
                torch.nn.functional.cross_entropy(
                    scores.float().flatten(0, -2), wanted.flatten(), label_smoothing=0.02
                )
                for scores, wanted in zip(outputs, labels, strict=True)
                if (wanted != NO_LABEL).any()
            )
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            losses.append(loss.item())
        click.echo(f"epoch {epoch + 1}: loss {sum(losses) / len(losses):.3f}")
    network.eval()


def export(network, tokenizer, examples):
    from onnxruntime.quantization import quantize_dynamic

    ids, mask, _ = tensors(tokenizer, examples[:2])
    outputs = ["intent", *HEADS]
    axes = {name: {0: "texts", 1: "tokens"} for name in ("ids", "mask", *HEADS)}
    with tempfile.TemporaryDirectory() as folder:
        whole = Path(folder, "whole.onnx")
        torch.onnx.export(
            network,
            (ids, mask),
            whole,
            input_names=["ids", "mask"],
            output_names=outputs,
            dynamic_axes=axes | {"intent": {0: "texts"}},
            dynamo=False,
        )
        # Seven bits of range, since eight overflow on CPUs without VNNI.
        quantize_dynamic(whole, tagger.WEIGHTS, per_channel=True, reduce_range=True)
    vocabulary = sorted(tokenizer.vocab, key=tokenizer.vocab.get)
    tagger.VOCABULARY.write_text("\n".join(vocabulary) + "\n", "utf-8")


def marks(intent, words):
    return intent, [word for word in words if word.role]


@click.command(help=__doc__)
@click.option("--epochs", default=20, show_default=True)
@click.option("--hold-out", is_flag=True)
@click.option("--resume", type=click.Path(path_type=Path), help="The file of new questions.")
def main(epochs, hold_out, resume):
    random.seed(0)
    torch.manual_seed(0)
    files = sorted(Path(__file__).with_name("questions").glob("*.txt"))
    examples = [example for path in files for example in markup.read(path)]
    held = [e for e in examples if hold_out and zlib.crc32(repr(e).encode()) % 10 == 0]
    tokenizer, network = AutoTokenizer.from_pretrained(ENCODER), Network()
    if resume:
        restore(network)
        examples += markup.read(resume) * REPEATS
    kept = [example for example in examples if example not in held]
    train(network, tokenizer, kept, epochs, 1.5e-4 if resume else 2.5e-4)
    export(network, tokenizer, examples)
    if held:
        read = [tagger.tag([" ".join(word.text for word in e.words)])[0] for e in held]
        right = sum(marks(*e) == marks(r.intent, r.words) for e, r in zip(held, read, strict=True))
        click.echo(f"{right} of {len(held)} held-out questions are tagged wholly right")


if __name__ == "__main__":
    main()
