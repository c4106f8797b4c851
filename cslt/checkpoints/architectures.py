"""Whisper, Marian (OPUS-MT), T5 and GPT-2 checkpoints as CTranslate2 specifications, in int8."""

from itertools import product
from typing import Any, TypeAlias

import numpy as np
from ctranslate2.specs import Activation, TransformerDecoderModelSpec, TransformerSpec, WhisperSpec
from ctranslate2.specs.model_spec import visit_spec

from cslt.checkpoints.reading import Checkpoint, Weights

MARIAN_ACTIVATIONS = {
    "relu": Activation.RELU,
    "gelu": Activation.GELU,
    "swish": Activation.SWISH,
    "silu": Activation.SWISH,
}

T5_ACTIVATIONS = {"relu": Activation.RELU, "gated-gelu": Activation.GELUTanh}
ALL_HEADS = 0

Spec: TypeAlias = Any  # CTranslate2's specifications are untyped

LARGEST = 127


def specify_whisper(checkpoint: Checkpoint) -> Spec:
    config, weights = checkpoint.config, checkpoint.weights / "model"
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    spec = WhisperSpec(config["encoder_layers"], config["encoder_attention_heads"], layers, heads)

    for stack, source in ((spec.encoder, weights / "encoder"), (spec.decoder, weights / "decoder")):
        set_bart_layers(stack, source)
        set_norm(stack.layer_norm, source / "layer_norm")
        stack.position_encodings.encodings = source["embed_positions.weight"]
    set_linear(spec.encoder.conv1, weights / "encoder.conv1")
    set_linear(spec.encoder.conv2, weights / "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]

    tokens = checkpoint.tokens()
    spec.register_vocabulary(tokens + [f"<|{0.02 * step:.2f}|>" for step in range(config["vocab_size"] - len(tokens))])
    spec.config.suppress_ids = config["suppress_tokens"] or []
    spec.config.suppress_ids_begin = config["begin_suppress_tokens"] or []
    spec.config.lang_ids = sorted(config.get("lang_to_id", {}).values())
    # Where a checkpoint names no heads for word times, OpenAI's rule is the upper half of the decoder.
    spec.config.alignment_heads = config.get("alignment_heads") or [*product(range(layers // 2, layers), range(heads))]
    return spec


def specify_marian(checkpoint: Checkpoint) -> Spec:
    config, weights = checkpoint.config, checkpoint.weights / "model"
    spec = TransformerSpec.from_config(
        (config["encoder_layers"], config["decoder_layers"]),
        config["encoder_attention_heads"],
        pre_norm=False,
        activation=MARIAN_ACTIVATIONS[config["activation_function"]],
        alignment_layer=-2 if config["decoder_layers"] > 1 else -1,
        alignment_heads=ALL_HEADS,
    )
    for stack, name in ((spec.encoder, "encoder"), (spec.decoder, "decoder")):
        set_bart_layers(stack, weights / name)
        stack.scale_embeddings = bool(config["scale_embedding"])
        stack.position_encodings.encodings = _sinusoids(config["max_position_embeddings"], config["d_model"])

    # Transformers appends <pad> to Marian's vocabulary only to start decoding from a zero vector.
    ids = checkpoint.json("vocab.json")
    tokens = sorted(ids.keys() - {"<pad>"}, key=ids.__getitem__)
    kept = [ids[token] for token in tokens]
    embeddings = weights["shared.weight" if "shared.weight" in weights else "encoder.embed_tokens.weight"][kept]
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = spec.decoder.projection.weight = embeddings
    spec.decoder.projection.bias = checkpoint.weights["final_logits_bias"][0, kept]
    spec.decoder.start_from_zero_embedding = True

    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.decoder_start_token = "</s>"
    return spec


def _sinusoids(positions: int, width: int) -> np.ndarray:
    angles = np.arange(positions)[:, None] / 10_000 ** (np.arange(0, width, 2) / width)
    return np.concatenate([np.sin(angles), np.cos(angles)], axis=1, dtype=np.float32)


def specify_t5(checkpoint: Checkpoint) -> Spec:
    config, weights = checkpoint.config, checkpoint.weights
    feed_forward = config.get("feed_forward_proj", "relu")
    spec = TransformerSpec.from_config(
        (config["num_layers"], config.get("num_decoder_layers") or config["num_layers"]),
        config["num_heads"],
        activation=T5_ACTIVATIONS[feed_forward],
        ffn_glu=feed_forward.startswith("gated"),
        relative_attention_bias=True,
        rms_norm=True,
        alignment_layer=-2,
        alignment_heads=ALL_HEADS,
    )
    for stack, name in ((spec.encoder, "encoder"), (spec.decoder, "decoder")):
        _set_t5_stack(stack, weights / name, config.get("relative_attention_max_distance", 128))

    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = weights["shared.weight"]
    spec.decoder.projection.weight = weights["lm_head.weight" if "lm_head.weight" in weights else "shared.weight"]
    if config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True)):
        spec.decoder.scale_outputs = config["d_model"] ** -0.5

    tokens = checkpoint.tokens()
    tokens += [f"<unused_{index}>" for index in range(config["vocab_size"] - len(tokens))]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.bos_token = spec.config.decoder_start_token = "<pad>"
    spec.config.layer_norm_epsilon = config["layer_norm_epsilon"]
    return spec


def _set_t5_stack(stack: Spec, weights: Weights, max_distance: int) -> None:
    stack.scale_embeddings = False
    set_norm(stack.layer_norm, weights / "final_layer_norm")
    position_bias = weights["block.0.layer.0.SelfAttention.relative_attention_bias.weight"]

    for index, layer in enumerate(stack.layer):
        block = weights / "block" / index / "layer"
        attentions = [(layer.self_attention, "SelfAttention")]
        if hasattr(layer, "attention"):
            attentions.append((layer.attention, "EncDecAttention"))
        for position, (attention, name) in enumerate(attentions):
            set_attention(attention, *(block / position / name / part for part in "qkvo"))
            set_norm(attention.layer_norm, block / position / "layer_norm")
            attention.queries_scale = 1.0
        layer.self_attention.relative_attention_bias = position_bias
        layer.self_attention.relative_attention_max_distance = np.int32(max_distance)
        _set_t5_feed_forward(layer.ffn, block / len(attentions))


def _set_t5_feed_forward(spec: Spec, weights: Weights) -> None:
    dense = weights / "DenseReluDense"
    if hasattr(spec, "linear_0_noact"):
        set_linear(spec.linear_0, dense / "wi_0")
        set_linear(spec.linear_0_noact, dense / "wi_1")
    else:
        set_linear(spec.linear_0, dense / "wi")
    set_linear(spec.linear_1, dense / "wo")
    set_norm(spec.layer_norm, weights / "layer_norm")


def specify_gpt2(checkpoint: Checkpoint) -> Spec:
    config, weights = checkpoint.config, checkpoint.weights / "transformer"
    spec = TransformerDecoderModelSpec.from_config(config["n_layer"], config["n_head"], activation=Activation.GELUTanh)
    decoder = spec.decoder
    decoder.scale_embeddings = False
    decoder.embeddings.weight = weights["wte.weight"]
    decoder.position_encodings.encodings = weights["wpe.weight"]
    # The last norm makes a few features a hundred times the rest, which int8 cannot hold. So the projection takes
    # over its scale, and is centred, which changes no probability.
    scale = abs(weights["ln_f.weight"]).clip(1)
    decoder.layer_norm.gamma, decoder.layer_norm.beta = weights["ln_f.weight"] / scale, weights["ln_f.bias"] / scale
    decoder.projection.weight = (weights["wte.weight"] - weights["wte.weight"].mean(axis=0)) * scale

    for index, layer in enumerate(decoder.layer):
        source = weights / "h" / index
        set_norm(layer.self_attention.layer_norm, source / "ln_1")
        set_norm(layer.ffn.layer_norm, source / "ln_2")
        linears = (*layer.self_attention.linear, layer.ffn.linear_0, layer.ffn.linear_1)
        for linear, name in zip(linears, ("attn.c_attn", "attn.c_proj", "mlp.c_fc", "mlp.c_proj"), strict=True):
            linear.weight, linear.bias = source[f"{name}.weight"].T.copy(), source[f"{name}.bias"]  # GPT-2 transposes

    spec.register_vocabulary(checkpoint.tokens())
    spec.config.bos_token = spec.config.eos_token = spec.config.unk_token = "<|endoftext|>"
    return spec


def set_linear(spec: Spec, *parts: Weights) -> None:
    """Several parts are stacked into one matrix, as CTranslate2 wants queries, keys and values."""
    spec.weight = np.concatenate([part["weight"] for part in parts])
    if any("bias" in part for part in parts):
        spec.bias = np.concatenate(
            [part["bias"] if "bias" in part else np.zeros_like(part["weight"][:, 0]) for part in parts]
        )


def set_norm(spec: Spec, weights: Weights) -> None:
    spec.gamma = weights["weight"]
    if "bias" in weights:
        spec.beta = weights["bias"]


def set_attention(spec: Spec, query: Weights, key: Weights, value: Weights, output: Weights) -> None:
    is_self_attention = len(spec.linear) == 2
    groups = [(query, key, value), (output,)] if is_self_attention else [(query,), (key, value), (output,)]
    for linear, parts in zip(spec.linear, groups, strict=True):
        set_linear(linear, *parts)


def set_bart_layers(stack: Spec, weights: Weights) -> None:
    """Fill an encoder or decoder whose layers are named as BART's: Whisper's and Marian's are."""
    for index, layer in enumerate(stack.layer):
        source = weights / "layers" / index
        for ours, theirs in (("self_attention", "self_attn"), ("attention", "encoder_attn")):
            if attention := getattr(layer, ours, None):
                set_attention(attention, *(source / theirs / f"{part}_proj" for part in ("q", "k", "v", "out")))
                set_norm(attention.layer_norm, source / f"{theirs}_layer_norm")
        set_linear(layer.ffn.linear_0, source / "fc1")
        set_linear(layer.ffn.linear_1, source / "fc2")
        set_norm(layer.ffn.layer_norm, source / "final_layer_norm")


def to_int8(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights times a scale for each row, and those scales.

    An x86 processor without VNNI adds each two neighbouring products in 16 bits, and clips the sum. So the sum of two
    neighbouring weights is kept in range too: rounding may take it to 128, and 128 * 255 still fits.
    """
    rows = weights.reshape(len(weights), -1)
    pairs = rows[:, :-1:2] + rows[:, 1::2]
    largest = np.maximum(np.abs(rows).max(axis=1), np.abs(pairs).max(axis=1, initial=0))
    scales = LARGEST / np.maximum(largest, 1e-20, dtype=np.float32)
    return np.rint(rows * scales[:, None]).astype(np.int8).reshape(weights.shape), scales


def quantise(spec: Spec) -> None:
    def replace(layer: Spec, path: str, value: object) -> None:
        name = path.rpartition("/")[2]
        if isinstance(value, np.ndarray) and hasattr(layer, f"{name}_scale"):
            for key, array in zip((name, f"{name}_scale"), to_int8(value), strict=True):
                setattr(layer, key, array)

    visit_spec(spec, replace)


ARCHITECTURES = {"gpt2": specify_gpt2, "marian": specify_marian, "t5": specify_t5, "whisper": specify_whisper}
