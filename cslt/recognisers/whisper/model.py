"""Whisper on CTranslate2: its log-mel input, its encoder, beam search and alignment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import ctranslate2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from tokenizers import Tokenizer

from cslt._internal.executor import Cores
from cslt.checkpoints import check_device, load_model, model_folder, read_tokeniser, read_vocabulary
from cslt.errors import InputError
from cslt.values import ENGLISH, SAMPLE_RATE, Device, Samples

BEAM = 10  # twice the usual width: rivals are the best evidence of an error, and cost little
LONGEST_OUTPUT, LONGEST_CONTEXT = 224, 219  # tokens; with the special ones, they fill the decoder's 448 positions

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

    def merged_with(self, other: "Beam") -> "Beam":
        """This beam's hypotheses and then the other's, each beam with half of the probability."""
        halved = [replace(each, share=each.share / 2) for each in (*self.hypotheses, *other.hypotheses)]
        return Beam(halved, self.p_no_speech)


@dataclass(frozen=True)
class Alignment:
    """Given tokens against a clip: the probability of each, and the encoder step at which each begins."""

    probabilities: list[float]
    starts: np.ndarray  # with one more, for the end of the text


@dataclass(frozen=True)
class Prompt:
    language: str
    context: list[int]  # terms, given as if they had just been said
    start: list[int]  # the start of the transcript, with the language and the task


class WhisperModel:
    def __init__(self, name: str, device: Device, cores: Cores) -> None:
        self._name, self._folder = name, model_folder(name)
        self._model = load_model(ctranslate2.models.Whisper, self._folder, name, device, cores)
        self._ids = {token: index for index, token in enumerate(read_vocabulary(self._folder))}
        self.bands: int = self._model.get().n_mels
        self.is_multilingual: bool = self._model.get().is_multilingual
        check_device(device, lambda: self.encode(np.zeros((self.bands, 100), np.float32)))

    @cached_property
    def tokeniser(self) -> Tokenizer:
        return read_tokeniser(self._folder)

    def prompt(self, language: str = ENGLISH, hotwords: Sequence[str] = ()) -> Prompt:
        task = [f"<|{language}|>", "<|transcribe|>"] if self.is_multilingual else []
        if task and (task[0] not in self._ids or len(language) > 3):
            raise InputError(f"{self._name}: this model does not know the language {language!r}")
        terms = self.tokeniser.encode(f" {', '.join(hotwords)}", add_special_tokens=False).ids if hotwords else []
        if len(terms) > LONGEST_CONTEXT:
            raise InputError(f"{self._name}: the hotwords make {len(terms):,} tokens, and it takes {LONGEST_CONTEXT}")
        context = [self._ids["<|startofprev|>"], *terms] if terms else []
        return Prompt(language, context, [self._ids[token] for token in ("<|startoftranscript|>", *task)])

    def encode(self, mel: np.ndarray) -> np.ndarray:
        """Steps by features. One clip at a time, since a batch outgrows the processor's cache."""
        return np.array(self._model.get().encode(_batch([mel]), to_cpu=True)).squeeze(0)

    def search(
        self,
        states: Sequence[np.ndarray],
        prompt: Prompt,
        most_tokens: int,
        timestamps: bool = False,
        forbid_repeats: bool = False,
    ) -> list[Beam]:
        """Timestamps are off by default: they fill the beam with the same words at slightly different times."""
        ids = [*prompt.context, *prompt.start, *([] if timestamps else [self._ids["<|notimestamps|>"]])]
        results = self._model.get().generate(
            _batch(states),
            [ids] * len(states),
            beam_size=BEAM,
            num_hypotheses=BEAM,
            # CTranslate2 writes half of this, or what the prompt leaves of it if that is less.
            max_length=most_tokens + max(most_tokens, len(ids) - 1),
            no_repeat_ngram_size=4 if forbid_repeats else 0,
            return_scores=True,
            return_no_speech_prob=True,
        )
        return [Beam(_hypotheses(result.sequences, result.scores), result.no_speech_prob) for result in results]

    def align(self, states: np.ndarray, prompt: Prompt, tokens: Sequence[str], frames: int = 2) -> Alignment:
        """The hotwords play no part. Times are sought in the first `frames`; probabilities do not depend on that."""
        ids = [self._ids[token] for token in tokens]
        [result] = self._model.get().align(_batch([states]), prompt.start, [ids], frames)
        indices, steps = np.transpose(result.alignments)
        starts = steps[np.searchsorted(indices, range(len(tokens) + 1)).clip(max=len(steps) - 1)]
        return Alignment(result.text_token_probs, starts)

    def language_probabilities(self, states: np.ndarray) -> dict[str, float]:
        """By code. Empty unless the model is multilingual."""
        found = self._model.get().detect_language(_batch([states]))[0] if self.is_multilingual else ()
        return {token.strip("<|>"): probability for token, probability in found}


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
    """Triangles of equal area on Slaney's mel scale, which is linear up to 1 kHz (15 mel) and logarithmic above."""
    growth = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2 / 1000) / growth, bands + 2)
    edges = 1000 * np.where(mels < 15, mels / 15, np.exp(growth * (mels - 15)))
    hertz = np.fft.rfftfreq(FFT, 1 / SAMPLE_RATE)
    triangles = (np.interp(hertz, three, [0, 2 / (three[2] - three[0]), 0]) for three in sliding_window_view(edges, 3))
    return np.array(list(triangles), np.float32)
