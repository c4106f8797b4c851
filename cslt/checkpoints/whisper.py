"""A Hugging Face Whisper checkpoint as a CTranslate2 specification."""

from itertools import product

from ctranslate2.specs import WhisperSpec

from cslt.checkpoints.checkpoint import Checkpoint
from cslt.checkpoints.layers import Spec, set_bart_layers, set_linear, set_norm


def specify(checkpoint: Checkpoint) -> Spec:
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
