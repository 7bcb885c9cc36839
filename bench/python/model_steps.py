"""One step of each of some public models, unchanged but for their random weights."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from timing import Call
from torch import Tensor

# Takes what to do to the model's forward pass, such as torch.compile, and gives a step that returns a result.
Steps = Callable[[Callable[[Any], Any]], Call]


def training(model: Any, **inputs: Tensor) -> Steps:
    """Forward under bfloat16 autocast, backward and AdamW. The rate is 0, so every step has one loss."""
    optimiser = torch.optim.AdamW(model.parameters(), lr=0.0, fused=True)

    def step(forward: Any) -> Tensor:
        with torch.autocast("cuda", torch.bfloat16):
            loss = forward(**inputs).loss
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        return loss.detach()

    return lambda prepare: partial(step, prepare(model))


def inference(model: Any, call: Callable[[Any], Tensor]) -> Steps:
    model.eval().bfloat16()
    return lambda prepare: partial(torch.no_grad()(call), prepare(model))


def images(count: int, side: int) -> Tensor:
    return torch.randn(count, 3, side, side, dtype=torch.bfloat16)


def gpt2(vocabulary: int = 50257) -> Any:
    from transformers import GPT2Config, GPT2LMHeadModel

    return GPT2LMHeadModel(GPT2Config(vocab_size=vocabulary, resid_pdrop=0, embd_pdrop=0, attn_pdrop=0))


def gpt2_training(vocabulary: int) -> Steps:
    tokens = torch.randint(50257, (8, 1024))
    return training(gpt2(vocabulary), input_ids=tokens, labels=tokens)


def gpt2_decoding() -> Steps:
    """The next token of 64 sequences, each with 255 in its cache."""
    model, tokens = gpt2().eval().bfloat16(), torch.randint(50257, (64, 256))
    with torch.no_grad():
        cache = model(tokens[:, :-1], use_cache=True, logits_to_keep=1).past_key_values

    def decode(forward: Any) -> Tensor:
        logits = forward(tokens[:, -1:], past_key_values=cache, use_cache=True).logits
        cache.crop(-1)
        return logits

    return inference(model, decode)


def bert_training() -> Steps:
    from transformers import BertConfig, BertForMaskedLM

    tokens = torch.randint(30522, (32, 512))
    model = BertForMaskedLM(BertConfig(hidden_dropout_prob=0, attention_probs_dropout_prob=0))
    return training(model, input_ids=tokens, labels=tokens)


def whisper() -> Steps:
    """whisper-base on 16 clips, with their whole transcripts."""
    from transformers import WhisperConfig, WhisperForConditionalGeneration

    sizes = {"layers": 6, "attention_heads": 8, "ffn_dim": 2048}
    config = WhisperConfig(
        d_model=512, **{f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in sizes.items()}
    )
    sound, tokens = torch.randn(16, 80, 3000, dtype=torch.bfloat16), torch.randint(50257, (16, 448))
    return inference(
        WhisperForConditionalGeneration(config),
        lambda forward: forward(sound, decoder_input_ids=tokens, use_cache=False).logits,
    )


def qwen_vision() -> Steps:
    """The vision tower of Qwen2.5-VL-7B on four images of 896 x 896."""
    from transformers.models.qwen2_5_vl import modeling_qwen2_5_vl as qwen

    config = qwen.Qwen2_5_VLVisionConfig(hidden_size=1280, intermediate_size=3420)
    patches, grid = torch.randn(4 * 64 * 64, 1176, dtype=torch.bfloat16), torch.tensor([[1, 64, 64]] * 4)
    tower = qwen.Qwen2_5_VisionTransformerPretrainedModel(config)
    return inference(tower, lambda forward: forward(patches, grid).pooler_output)


def from_timm(name: str, count: int) -> Steps:
    import timm

    batch = images(count, 224)
    return inference(timm.create_model(name), lambda forward: forward(batch))


def from_torchvision(name: str, count: int) -> Steps:
    import torchvision

    batch = images(count, 224)
    return inference(torchvision.models.get_model(name), lambda forward: forward(batch))


MODELS: dict[str, Callable[[], Steps]] = {
    "gpt2-training": partial(gpt2_training, 50257),
    "gpt2-training-padded": partial(gpt2_training, 50304),
    "gpt2-decoding": gpt2_decoding,
    "bert-training": bert_training,
    "whisper": whisper,
    "qwen2.5-vl-vision": qwen_vision,
    "eva02-large": partial(from_timm, "eva02_large_patch14_224", 64),
    "swin-tiny": partial(from_torchvision, "swin_t", 128),
    "convnext-tiny": partial(from_timm, "convnext_tiny", 128),
    "shufflenet": partial(from_torchvision, "shufflenet_v2_x1_0", 512),
}
