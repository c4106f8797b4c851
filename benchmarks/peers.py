"""What users run today, as functions, as a command and as a server.

python benchmarks/peers.py FEATURE FILE...
python benchmarks/peers.py serve FEATURE
"""

import json
import os
import sys
from io import BytesIO
from threading import Lock


def decode(audio):
    """faster-whisper 1.2's own decoding fails with PyAV 19."""
    import av
    import numpy as np

    resampler = av.AudioResampler("flt", "mono", 16_000)
    with av.open(audio) as container:
        frames = [each for frame in [*container.decode(audio=0), None] for each in resampler.resample(frame)]
    return np.hstack([frame.to_ndarray()[0] for frame in frames])


def load_recogniser(folder, threads, workers=1):
    from faster_whisper import WhisperModel

    model = WhisperModel(folder, compute_type="int8", cpu_threads=threads, num_workers=workers)

    def recognise(audio):
        segments, _ = model.transcribe(decode(audio), beam_size=5, word_timestamps=True)
        return "".join(segment.text for segment in segments).strip()

    return recognise


def translate():
    """faster-whisper with the same model (int8, beam 5, word times), then the same translator. It flags nothing."""
    import ctranslate2
    from sentencepiece import SentencePieceProcessor

    cores, folder = len(os.sched_getaffinity(0)), os.environ["PEER_TRANSLATOR"]
    recognise = load_recogniser(os.environ["PEER_WHISPER"], cores)
    translator = ctranslate2.Translator(folder, compute_type="int8", intra_threads=cores)
    pieces = SentencePieceProcessor(f"{folder}/spiece.model")

    def loop(sound):
        source = [*pieces.encode(f"translate English to German: {recognise(BytesIO(sound))}", out_type=str), "</s>"]
        return pieces.decode(translator.translate_batch([source])[0].hypotheses[0])

    return loop


def crf_features(words):
    """Chen et al.'s recipe, on what a transcript holds: binned values, two words to each side."""
    own = [
        (f"w={w['word']}", f"c={w['confidence']:.1f}", f"d={w['end'] - w['start']:.1f}", f"n={len(w['word'])}")
        for w in words
    ]
    return [
        [
            f"{other - index}{name}"
            for other in range(max(index - 2, 0), min(index + 3, len(own)))
            for name in own[other]
        ]
        for index in range(len(own))
    ]


def flag():
    """A CRFsuite tagger, which gives each word's marginal."""
    from pycrfsuite import Tagger

    tagger, one_at_a_time = Tagger(), Lock()
    tagger.open(os.environ["PEER_CRF"])

    def flag_one(record):
        with one_at_a_time:
            tagger.set(crf_features(record["words"]))
            return [word | {"p_error": tagger.marginal("wrong", index)} for index, word in enumerate(record["words"])]

    return lambda data: [flag_one(json.loads(line)) for line in data.splitlines()]


def noise(guesses=1):
    """nlpaug's spelling noise."""
    from nlpaug.augmenter.word import SpellingAug

    augment = SpellingAug(aug_p=0.1).augment
    return lambda data: [augment(line, n=guesses) for line in data.decode().splitlines()]


def simulate():
    return noise(guesses=100)


PEERS = {"translate": translate, "flag": flag, "noise": noise, "simulate": simulate}


def serve(name):
    import socket

    import uvicorn
    from fastapi import FastAPI, Request
    from fastapi.concurrency import run_in_threadpool
    from fastapi.responses import JSONResponse

    app, work = FastAPI(), PEERS[name]()

    @app.post("/")
    async def answer(request: Request):
        return JSONResponse(await run_in_threadpool(work, await request.body()))

    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])


def main(name, *paths):
    work = PEERS[name]()
    for path in paths:
        with open(path, "rb") as file:
            print(json.dumps(work(file.read())))


if __name__ == "__main__":
    serve(sys.argv[2]) if sys.argv[1] == "serve" else main(*sys.argv[1:])
