"""The real architectures of both model families, small and with random weights."""

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

SLIDING_WINDOW = 24

_GEMMA_TEMPLATE = (
    "{{ bos_token }}{% for message in messages %}<start_of_turn>user\n"
    "{% for part in message['content'] %}"
    "{{ '<start_of_image>' if part['type'] == 'image' else part['text'] | trim }}"
    "{% endfor %}<end_of_turn>\n{% endfor %}{{ '<start_of_turn>model\\n' }}"
)
_SMOL_TEMPLATE = (
    "{% for message in messages %}User:{% for part in message['content'] %}"
    "{{ '<image>' if part['type'] == 'image' else part['text'] }}"
    "{% endfor %}<end_of_utterance>\n{% endfor %}Assistant:"
)
_VISION = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "image_size": 64,
    "patch_size": 8,
}
_TEXT = {
    "hidden_size": 48,
    "intermediate_size": 96,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 12,
    "max_position_embeddings": 4096,
    # The default is so small that every token would get the same probability.
    "initializer_range": 0.3,
}


def gemma3_processor(image_size=64, image_tokens=16):
    images = {
        "boi_token": "<start_of_image>",
        "eoi_token": "<end_of_image>",
        "image_token": "<image_soft_token>",
    }
    return transformers.Gemma3Processor(
        transformers.Gemma3ImageProcessor(size={"height": image_size, "width": image_size}),
        _tokenizer("<end_of_turn>", ["<start_of_turn>"], images),
        chat_template=_GEMMA_TEMPLATE,
        image_seq_length=image_tokens,
    )


def gemma3(folder):
    processor = gemma3_processor()
    tokenizer = processor.tokenizer
    config = transformers.Gemma3Config(
        text_config=_TEXT
        | _ids(tokenizer)
        | {"num_hidden_layers": 6, "sliding_window": SLIDING_WINDOW, "query_pre_attn_scalar": 12},
        vision_config=_VISION,
        mm_tokens_per_image=16,
        boi_token_index=tokenizer.boi_token_id,
        eoi_token_index=tokenizer.eoi_token_id,
        image_token_index=tokenizer.image_token_id,
    )
    torch.manual_seed(0)
    network = transformers.Gemma3ForConditionalGeneration(config)
    # It starts as zeros, which would make every image the same.
    torch.nn.init.normal_(network.model.multi_modal_projector.mm_input_projection_weight)
    return _saved(folder, network, processor)


def smolvlm(folder):
    images = {
        "fake_image_token": "<fake_token_around_image>",
        "global_image_token": "<global-img>",
        "image_token": "<image>",
        "end_of_utterance_token": "<end_of_utterance>",
    }
    tokenizer = _tokenizer("<end_of_utterance>", [], images)
    processor = transformers.SmolVLMProcessor(
        transformers.SmolVLMImageProcessor(
            size={"longest_edge": 256}, max_image_size={"longest_edge": 64}
        ),
        tokenizer,
        transformers.SmolVLMVideoProcessor(),
        image_seq_len=16,
        chat_template=_SMOL_TEMPLATE,
    )
    config = transformers.SmolVLMConfig(
        text_config=_TEXT | _ids(tokenizer) | {"model_type": "llama", "num_hidden_layers": 3},
        vision_config=_VISION,
        scale_factor=2,
        image_token_id=tokenizer.image_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    torch.manual_seed(0)
    return _saved(folder, transformers.SmolVLMForConditionalGeneration(config), processor)


def _tokenizer(end, special, named):
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    core = Tokenizer(models.BPE({char: index for index, char in enumerate(alphabet)}, []))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    core.add_special_tokens(special)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core,
        bos_token="<bos>",
        eos_token=end,
        pad_token="<pad>",
        extra_special_tokens=named,
    )


def _ids(tokenizer):
    names = ("bos_token_id", "eos_token_id", "pad_token_id")
    return {"vocab_size": len(tokenizer)} | {name: getattr(tokenizer, name) for name in names}


def _saved(folder, network, processor):
    # Sure of itself, as a trained model is, so that branches live long enough to be compared.
    network.get_decoder().norm.weight.data += 2
    network.save_pretrained(folder)
    processor.save_pretrained(folder)
    return str(folder)
