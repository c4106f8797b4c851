"""Speech from text, with a Piper voice."""

import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

STEADY = SynthesisConfig(noise_scale=0, noise_w_scale=0)  # the same sound every time


class Voice:
    """`name` is as Piper lists it, such as "en_US-john-medium". `reads` overrides the language of the text."""

    def __init__(self, name: str, reads: str | None = None) -> None:
        locale, speaker, quality = name.split("-")
        stem = f"{locale.split('_')[0]}/{locale}/{speaker}/{quality}/{name}"
        model, config = [hf_hub_download("rhasspy/piper-voices", stem + suffix) for suffix in (".onnx", ".onnx.json")]
        self._voice = PiperVoice.load(model, config)
        self._voice.config.espeak_voice = reads or self._voice.config.espeak_voice

    def say(self, text: str) -> tuple[np.ndarray, int]:
        """The samples and their rate."""
        rate = self._voice.config.sample_rate
        pause = np.zeros(rate // 4, np.float32)
        sentences = [chunk.audio_float_array for chunk in self._voice.synthesize(text, STEADY)]
        return np.concatenate([pause, *(part for sentence in sentences for part in (sentence, pause))]), rate
