"""The loop that users write today: faster-whisper (int8, beam 5, word timestamps), then the same translator."""

import ctranslate2
from faster_whisper import WhisperModel
from sentencepiece import SentencePieceProcessor

from cslt.checkpoints import model_folder
from cslt.parallel import CORES
from cslt.recognisers import DEFAULT_RECOGNISER


def load_recogniser(threads=CORES, workers=1):
    folder = str(model_folder(DEFAULT_RECOGNISER))
    model = WhisperModel(folder, compute_type="int8", cpu_threads=threads, num_workers=workers)

    def recognise(path):
        segments, _ = model.transcribe(str(path), beam_size=5, word_timestamps=True)
        return "".join(segment.text for segment in segments).strip()

    return recognise


def load_loop():
    recognise = load_recogniser()
    folder = model_folder("google-t5/t5-small")
    translator = ctranslate2.Translator(str(folder), compute_type="int8", intra_threads=CORES)
    pieces = SentencePieceProcessor(str(folder / "spiece.model"))

    def loop(path):
        source = [*pieces.encode(f"translate English to German: {recognise(path)}", out_type=str), "</s>"]
        return pieces.decode(translator.translate_batch([source])[0].hypotheses[0])

    return loop
