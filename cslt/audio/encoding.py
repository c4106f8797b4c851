"""Write speech as MP3, which every browser plays."""

from collections.abc import Iterable
from typing import IO

import av

from cslt.values import SAMPLE_RATE, Samples

BIT_RATE = 32_000


def write_mp3(blocks: Iterable[Samples], file: IO[bytes]) -> None:
    with av.open(file, "w", "mp3") as container:
        stream = container.add_stream("libmp3lame", rate=SAMPLE_RATE, layout="mono", bit_rate=BIT_RATE)
        assert isinstance(stream, av.AudioStream)
        container.start_encoding()
        for block in filter(len, blocks):
            frame = av.AudioFrame.from_ndarray(block[None], format="flt", layout="mono")
            frame.sample_rate = SAMPLE_RATE
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
