"""Speech from text, with a Piper voice."""

import re

import numpy as np
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError

from cslt._internal.model_file import import_onnxruntime
from cslt.errors import InputError

VOICES = "rhasspy/piper-voices"
NAME = re.compile(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)")


class Voice:
    """`name` is as Piper lists it, such as "en_US-john-medium", or an .onnx file with its .onnx.json beside it.

    `reads` overrides the language of the text.
    """

    def __init__(self, name: str, reads: str | None = None) -> None:
        import_onnxruntime()  # before Piper does
        from piper_tts import PiperVoice, SynthesisConfig

        self._steady = SynthesisConfig(noise_scale=0, noise_w_scale=0)  # the same sound every time
        model, config = (name, f"{name}.json") if name.endswith(".onnx") else _downloaded(name)
        try:
            self._voice = PiperVoice.load(model, config)
        except Exception as error:  # onnxruntime's exceptions have no base class of their own
            raise InputError(f"{name}: not a Piper voice with its .onnx.json beside it") from error
        self._voice.config.espeak_voice = reads or self._voice.config.espeak_voice
        self.rate: int = self._voice.config.sample_rate

    def say(self, text: str) -> tuple[np.ndarray, int]:
        """The samples and their rate."""
        pause = np.zeros(self.rate // 4, np.float32)
        sentences = [chunk.audio_float_array for chunk in self._voice.synthesize(text, self._steady)]
        return np.concatenate([pause, *(part for sentence in sentences for part in (sentence, pause))]), self.rate


def _downloaded(name: str) -> tuple[str, str]:
    if not (parts := NAME.fullmatch(name)):
        raise InputError(f"{name}: neither an .onnx file nor a Piper voice's name, such as de_DE-thorsten-medium")
    locale, language, speaker, quality = parts.groups()
    stem = f"{language}/{locale}/{speaker}/{quality}/{name}"
    try:
        return hf_hub_download(VOICES, f"{stem}.onnx"), hf_hub_download(VOICES, f"{stem}.onnx.json")
    except (OSError, EntryNotFoundError) as error:
        raise InputError(f"{name}: cannot download this voice from {VOICES}; check its name and the network") from error
