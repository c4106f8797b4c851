"""Whisper on CTranslate2: its log-mel input, its encoder, beam search and alignment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from numpy.lib.stride_tricks import sliding_window_view

from cslt.checkpoints import check_device, load_model, model_folder, read_vocabulary
from cslt.values import SAMPLE_RATE, Device, Samples

BEAM = 10  # twice the usual width: rivals are the best evidence of an error, and cost little
LONGEST_OUTPUT = 224  # tokens: half of the decoder's context

FFT, HOP = 400, 160
FRAMES_PER_SECOND = SAMPLE_RATE // HOP
HANN = np.hanning(FFT + 1)[:-1].astype(np.float32)


@dataclass(frozen=True)
class Hypothesis:
    tokens: list[str]
    mean_log_probability: float
    share: float  # of the whole beam's probability


@dataclass(frozen=True)
class Beam:
    """The hypotheses for one clip, best first."""

    hypotheses: list[Hypothesis]
    p_no_speech: float

    @property
    def best(self) -> Hypothesis:
        return self.hypotheses[0]

    def backed_by(self, other: "Beam") -> "Beam":
        halved = [replace(each, share=each.share / 2) for each in (*self.hypotheses, *other.hypotheses)]
        return Beam(halved, self.p_no_speech)


@dataclass(frozen=True)
class Alignment:
    """Given tokens against a clip: the probability of each, and the encoder step at which each begins."""

    probabilities: list[float]
    starts: np.ndarray  # with one more, for the end of the text


class WhisperModel:
    def __init__(self, model: str | Path, device: Device = "cpu") -> None:
        folder = model_folder(model)
        self._model = load_model(ctranslate2.models.Whisper, folder, str(model), device)
        self._ids = {token: index for index, token in enumerate(read_vocabulary(folder))}
        self.bands: int = self._model.n_mels
        self.is_multilingual: bool = self._model.is_multilingual
        task = ["<|en|>", "<|transcribe|>"] if self.is_multilingual else []
        self._start = [self._ids[token] for token in ("<|startoftranscript|>", *task)]
        check_device(device, lambda: self.encode(np.zeros((self.bands, 100), np.float32)))

    def encode(self, mel: np.ndarray) -> np.ndarray:
        """Steps by features. One clip at a time, since a batch outgrows the processor's cache."""
        return np.array(self._model.encode(_batch([mel]), to_cpu=True)).squeeze(0)

    def search(
        self, states: Sequence[np.ndarray], most_tokens: int, timestamps: bool = False, forbid_repeats: bool = False
    ) -> list[Beam]:
        """Timestamps are off by default: they fill the beam with the same words at slightly different times."""
        prompt = self._start if timestamps else [*self._start, self._ids["<|notimestamps|>"]]
        results = self._model.generate(
            _batch(states),
            [prompt] * len(states),
            beam_size=BEAM,
            num_hypotheses=BEAM,
            max_length=2 * most_tokens,  # CTranslate2 halves it
            no_repeat_ngram_size=4 if forbid_repeats else 0,
            return_scores=True,
            return_no_speech_prob=True,
        )
        return [Beam(_hypotheses(result.sequences, result.scores), result.no_speech_prob) for result in results]

    def align(self, states: np.ndarray, tokens: Sequence[str], frames: int = 2) -> Alignment:
        """Times are sought in the first `frames` of the spectrogram; probabilities do not depend on that."""
        [result] = self._model.align(_batch([states]), self._start, [[self._ids[token] for token in tokens]], frames)
        indices, steps = np.transpose(result.alignments)
        starts = steps[np.searchsorted(indices, range(len(tokens) + 1)).clip(max=len(steps) - 1)]
        return Alignment(result.text_token_probs, starts)

    def p_english(self, states: np.ndarray) -> float:
        """Only a multilingual model can say."""
        return float(dict(self._model.detect_language(_batch([states]))[0])["<|en|>"])


def _hypotheses(sequences: list[list[str]], mean_log_probabilities: list[float]) -> list[Hypothesis]:
    totals = np.multiply(mean_log_probabilities, [len(tokens) or 1 for tokens in sequences])
    shares = np.exp(totals - np.logaddexp.reduce(totals)).tolist()
    texts = [[token for token in tokens if not token.startswith("<|")] for tokens in sequences]
    return list(map(Hypothesis, texts, mean_log_probabilities, shares))


def _batch(arrays: Sequence[np.ndarray]) -> ctranslate2.StorageView:
    return ctranslate2.StorageView.from_array(np.ascontiguousarray(np.stack(arrays)))


def log_mel(samples: Samples, bands: int) -> np.ndarray:
    """Bands by frames. The last frame lies past the end of the sound, so it is silent."""
    padded = np.pad(np.pad(samples, (0, FFT + HOP)), FFT // 2, mode="reflect")
    power = np.square(np.abs(np.fft.rfft(sliding_window_view(padded, FFT)[::HOP] * HANN)))
    # Not a matrix product: BLAS would leave threads spinning on the cores that the model needs next.
    mel = np.log10(np.einsum("bf,tf->bt", _filters(bands), power).clip(1e-10))
    return np.asarray((mel.clip(mel.max() - 8) + 4) / 4, np.float32)


def pad_to(mel: np.ndarray, seconds: int) -> np.ndarray:
    frames = seconds * FRAMES_PER_SECOND
    return np.pad(mel[:, :frames], ((0, 0), (0, max(frames - mel.shape[1], 0))), mode="edge")


@cache
def _filters(bands: int) -> np.ndarray:
    return np.asarray(FeatureExtractor.get_mel_filters(SAMPLE_RATE, FFT, bands), np.float32)
