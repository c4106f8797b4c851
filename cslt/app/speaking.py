"""`cslt translate --speak`: say the translations into one WAV file."""

import wave
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from cslt import InputError
from cslt._internal.writing import atomic_file
from cslt.audio.synthesis import Voice


@contextmanager
def speaking(out: Path, voice_name: str, is_live: bool) -> Iterator[Callable[[str], None]]:
    """Ctrl-C is how a live stream ends, so there it keeps what was said."""
    if out.suffix.lower() != ".wav":
        raise InputError(f"{out}: the speech is written as WAV, so its name should end in .wav")
    voice = Voice(voice_name)
    with atomic_file(out) as draft, wave.open(str(draft), "wb") as file, suppress(*[KeyboardInterrupt] * is_live):
        file.setparams((1, 2, voice.rate, 0, "NONE", ""))
        yield lambda text: file.writeframes((voice.say(text)[0].clip(-1, 1) * 32767).astype(np.int16).tobytes())
