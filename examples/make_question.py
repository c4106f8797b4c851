"""Synthesise question.wav, with a Piper voice that was trained on public-domain LibriVox recordings."""

import wave
from pathlib import Path

from cslt.audio.synthesis import Voice

samples, rate = Voice("en_US-john-medium").say("Do you have a tourniquet for the wound?")
with wave.open(str(Path(__file__).with_name("question.wav")), "wb") as file:
    file.setparams((1, 2, rate, 0, "NONE", ""))
    file.writeframes((samples * 32767).astype("<i2"))
