"""A Hugging Face Marian (OPUS-MT) checkpoint as a CTranslate2 specification."""

import numpy as np
from ctranslate2.specs import Activation, TransformerSpec

from cslt.checkpoints.checkpoint import Checkpoint
from cslt.checkpoints.layers import Spec, set_bart_layers

ACTIVATIONS = {"relu": Activation.RELU, "gelu": Activation.GELU, "swish": Activation.SWISH, "silu": Activation.SWISH}
ALL_HEADS = 0


def specify(checkpoint: Checkpoint) -> Spec:
    config, weights = checkpoint.config, checkpoint.weights / "model"
    spec = TransformerSpec.from_config(
        (config["encoder_layers"], config["decoder_layers"]),
        config["encoder_attention_heads"],
        pre_norm=False,
        activation=ACTIVATIONS[config["activation_function"]],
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
