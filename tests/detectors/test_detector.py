import json

import numpy as np
import onnx
import onnxruntime
import pytest

from cslt import InputError, Rival, Segment, TargetWord, Turn, Word
from cslt._internal.model_file import sealed
from cslt.audio.reading import read_samples
from cslt.formats.transcripts import read_transcripts
from cslt.values import Translation
from detectors import Detector, Flags, OtherRecogniserWarning
from detectors.model import Model

WHISPER = "openai/whisper-base.en"
WELDING = (Rival("welding", 0.45),)
HEARD = (
    *(Word(text, confidence=0.99, token_probabilities=(0.99,), rivals=()) for text in ["This", "wire", "is", "for"]),
    *(Word(text, confidence=0.2, token_probabilities=(0.2,), rivals=WELDING) for text in ["a", "while", "being."]),
)
TRANSLATION = Translation((TargetWord("Draht", (1,)), TargetWord("Weile", (4, 5)), TargetWord("sein.")), "mine", "de")


def test_doubtful_words_make_one_span_with_its_alternative(detector):
    flags = detector.flag(HEARD, WHISPER)
    [span] = flags.spans
    assert (span.first, span.last, span.text, span.alternatives[0]) == (4, 6, "a while being.", "welding")
    assert max(word.p_error for word in flags.words) <= span.p_error <= flags.p_error <= 1
    assert len(flags.p_missing) == len(HEARD) + 1


def test_doubt_carries_over_to_the_translation(detector):
    wire, while_, being = detector.flag(Turn((Segment(HEARD, TRANSLATION),), WHISPER, "de")).target_words
    assert (wire.flagged, while_.flagged, being.flagged) == (False, True, False)
    assert wire.p_error < 0.2 < 0.5 < while_.p_error
    assert being.p_error is None


def test_a_turn_of_several_segments_is_their_flags_joined(detector):
    one = detector.flag(HEARD)
    both = detector.flag(Turn((Segment(HEARD), Segment(()), Segment(HEARD))))
    assert both.words == one.words * 2
    assert [(span.first, span.last) for span in both.spans] == [(4, 6), (11, 13)]
    assert len(both.p_missing) == 15
    assert 1 - both.p_error == pytest.approx((1 - one.p_error) ** 2)


def test_plain_lists(detector):
    texts = ["the", "weld", "is", "cracked", "-", "水"]
    as_strings = detector.flag(texts)
    assert [word.text for word in as_strings.words] == texts
    assert all(0 < word.p_error < 1 and word.confidence is None for word in as_strings.words)
    assert detector.flag([{"word": text, "confidence": None} for text in texts]) == as_strings
    assert "translation" not in as_strings.to_record()
    assert detector.flag([]) == Flags()


def test_a_placeholder_confidence_is_not_certainty(detector):
    def p_errors(confidence):
        return [word.p_error for word in detector.flag([Word(w.text, confidence=confidence) for w in HEARD]).words]

    assert p_errors(1.0) == p_errors(0.0) == p_errors(None)


def test_a_higher_rate_of_false_alarms_flags_more():
    counts = [
        sum(w.flagged for w in Detector.load(false_alarms=rate).flag(HEARD, WHISPER).words) for rate in (0, 0.1, 1)
    ]
    assert counts == [0, 3, 7]


def test_nothing_heard_in_another_language_is_trusted():
    flags = Detector.load(false_alarms=0).flag(Turn((Segment(HEARD[:4], language="de"),)))
    assert all(word.flagged for word in flags.words)
    assert flags.p_error > 0.89


def test_another_recogniser_is_never_judged_in_silence(detector, tmp_path):
    with pytest.warns(OtherRecogniserWarning, match="fitted for mine, so the general one"):
        assert detector.flag(HEARD, "mine") == detector.flag(HEARD) == Detector.load("general").flag(HEARD)
    assert detector.flag(HEARD, "sphinx") == Detector.load("sphinx").flag(HEARD, "sphinx")
    Detector.load().save(tmp_path / "own.onnx")
    with pytest.warns(OtherRecogniserWarning, match="fitted for openai/whisper-base.en, not mine"):
        assert Detector.load(tmp_path / "own.onnx").flag(HEARD, "mine") == detector.flag(HEARD, WHISPER)


def test_an_utterance_scores_the_same_in_a_padded_batch():
    session = onnxruntime.InferenceSession(Model.load("default").data)
    features = Detector.load().features(Segment(HEARD))
    padded = np.full((2, 10, features.shape[1]), 7, np.float32)
    padded[0, :7] = features
    alone = session.run(None, {"features": features[None], "lengths": np.array([7])})
    batched = session.run(None, {"features": padded, "lengths": np.array([7, 10])})
    for one, many in zip(alone, batched, strict=True):
        np.testing.assert_allclose(np.ravel(many[0])[: one[0].size], np.ravel(one[0]), atol=1e-5)


@pytest.mark.parametrize(
    ("damage", "cause"), [("cut", "damaged"), ("newer", "format 99"), ("foreign", "not a cslt detector")]
)
def test_an_unusable_file_is_refused_by_name(tmp_path, damage, cause):
    model = onnx.load_from_string(Model.load("default").data)
    [entry] = (each for each in model.metadata_props if each.key == "cslt.detector")
    if damage == "newer":
        entry.value = json.dumps(json.loads(entry.value) | {"format": 99})
    if damage == "foreign":
        entry.key = "other"
    (tmp_path / "mine.onnx").write_bytes(model.SerializeToString()[: 5000 if damage == "cut" else None])
    with pytest.raises(InputError, match=f"mine.onnx: .*{cause}"):
        Detector.load(tmp_path / "mine.onnx")


def test_a_column_that_the_code_lacks_is_an_error(tmp_path):
    (tmp_path / "mine.onnx").write_bytes(sealed(Model.load("default").data.replace(b"timing.pace", b"timing.race")))
    with pytest.raises(InputError, match=r"mine.onnx: it uses evidence that this cslt lacks \(timing.race\)"):
        Detector.load(tmp_path / "mine.onnx")


@pytest.mark.parametrize("false_alarms", [None, 0.3])
def test_the_flags_and_the_detector_describe_the_model_that_judged(tmp_path, false_alarms):
    detector = Detector.load(false_alarms=false_alarms)
    for recogniser, name in [(None, "general"), (WHISPER, "default"), ("sphinx", "sphinx"), (None, "general")]:
        flags, judge = detector.flag(HEARD, recogniser), Detector.load(name, false_alarms=false_alarms)
        assert (flags.model, flags.threshold) == (name, judge.threshold)
        assert (detector.threshold, detector.card) == (judge.threshold, judge.card)
        assert [word.flagged for word in flags.words] == [word.p_error > flags.threshold for word in flags.words]
        detector.save(tmp_path / "saved.onnx")
        again = Detector.load(tmp_path / "saved.onnx", false_alarms=false_alarms).flag(HEARD, recogniser)
        assert (again, again.model) == (flags, str(tmp_path / "saved.onnx"))
    assert detector.features(Segment(HEARD)).shape == (7, len(Detector.load().card.columns))
    assert detector.flag([]).model == detector.flag(Turn((Segment(HEARD),) * 2)).model == "general"


def test_flagging_with_audio_is_what_the_command_does(cslt, detector, root):
    words, path = root / "examples/question.json", root / "examples/question.wav"
    expected = json.loads(cslt("flag", words, "--audio", path, "--alternatives", "--json").stdout)
    [transcript] = read_transcripts(words)
    with path.open("rb") as file:
        for heard, audio in [(transcript, path), (transcript.words, file), (transcript, (read_samples(path), 16_000))]:
            flags = detector.flag(heard, audio=audio)
            assert ({"id": "question", **flags.to_record()}, flags.model) == (expected, "general-full")
    with pytest.raises(InputError, match=r"general: .* takes no audio"):
        Detector.load("general").flag(transcript, audio=path)
    with pytest.raises(InputError, match="the samples: it ends before"):
        detector.flag([Word("late", 9, 10)], audio=(np.zeros(16_000), 16_000))


def test_judging_no_words_changes_no_model_and_the_threshold_can_be_set():
    detector = Detector.load()
    detector.flag([])
    assert detector.card.recogniser == WHISPER
    detector.threshold = 0
    assert all(word.flagged for word in detector.flag(HEARD, WHISPER).words)
