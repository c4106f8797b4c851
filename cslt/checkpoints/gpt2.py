"""A Hugging Face GPT-2 checkpoint as a CTranslate2 specification."""

from ctranslate2.specs import Activation, TransformerDecoderModelSpec

from cslt.checkpoints.checkpoint import Checkpoint
from cslt.checkpoints.layers import Spec, set_norm


def specify(checkpoint: Checkpoint) -> Spec:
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
