"""A Hugging Face T5 checkpoint as a CTranslate2 specification."""

import numpy as np
from ctranslate2.specs import Activation, TransformerSpec

from cslt.checkpoints.checkpoint import Checkpoint
from cslt.checkpoints.layers import Spec, Weights, set_attention, set_linear, set_norm

ACTIVATIONS = {"relu": Activation.RELU, "gated-gelu": Activation.GELUTanh}
ALL_HEADS = 0


def specify(checkpoint: Checkpoint) -> Spec:
    config, weights = checkpoint.config, checkpoint.weights
    feed_forward = config.get("feed_forward_proj", "relu")
    spec = TransformerSpec.from_config(
        (config["num_layers"], config.get("num_decoder_layers") or config["num_layers"]),
        config["num_heads"],
        activation=ACTIVATIONS[feed_forward],
        ffn_glu=feed_forward.startswith("gated"),
        relative_attention_bias=True,
        rms_norm=True,
        alignment_layer=-2,
        alignment_heads=ALL_HEADS,
    )
    for stack, name in ((spec.encoder, "encoder"), (spec.decoder, "decoder")):
        _set_stack(stack, weights / name, config.get("relative_attention_max_distance", 128))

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


def _set_stack(stack: Spec, weights: Weights, max_distance: int) -> None:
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
        _set_feed_forward(layer.ffn, block / len(attentions))


def _set_feed_forward(spec: Spec, weights: Weights) -> None:
    dense = weights / "DenseReluDense"
    if hasattr(spec, "linear_0_noact"):
        set_linear(spec.linear_0, dense / "wi_0")
        set_linear(spec.linear_0_noact, dense / "wi_1")
    else:
        set_linear(spec.linear_0, dense / "wi")
    set_linear(spec.linear_1, dense / "wo")
    set_norm(spec.layer_norm, weights / "layer_norm")
