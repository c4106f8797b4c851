import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics.lib_ter import translation_edit_rate

from cslt import Segment, Turn, Word
from cslt._internal.executor import Cores
from cslt.translators.segments import translate_segments
from cslt.values import Clip
from detectors import Detector, evidence
from detectors.evidence.analysis import Analysis, Reads, Step, Steps
from detectors.evidence.tagging import Entities, Tagging
from detectors.evidence.translation import TargetDoubt
from detectors.training.maxent_models import mistranslated

STEPS = Steps(Cores.of())


def measure(source, segment):
    return evidence.measure([source], Analysis(segment, STEPS))


def segment_of(text, clip=None):
    return Segment(tuple(map(Word, text.split())), clip=clip)


@pytest.mark.parametrize(
    ("column", "sign"),
    [
        ("phones.fit_mean", -1),
        ("graphones.edits_per_phone", 1),
        ("whisper_tiny.surprise", 1),
        ("wav2vec2.regret", 1),
        ("language_model.trigram", -1),
    ],
)
def test_a_wrong_word_stands_out(say, column, sign):
    clip = Clip(say("Please close the window before you leave."))
    right, wrong = (
        sign
        * measure(evidence.source_of(column), segment_of(f"Please close the {word} before you leave.", clip))[column]
        for word in ("window", "cactus")
    )
    assert wrong[3] > right[3]
    assert 3 in wrong.argsort()[-2:]  # it can drag a neighbour down with it


@pytest.mark.parametrize("source", evidence.SOURCES)
@pytest.mark.parametrize("text", ["-", "水 ... <|endoftext|>", "a", "word " * 300], ids=lambda text: text[:9])
def test_every_source_survives_what_it_cannot_measure(source, text):
    for clip in (None, Clip(np.zeros(300, np.float32))):
        for values in measure(source, segment_of(text, clip)).values():
            assert values.shape == (len(text.split()),)
            assert not np.isinf(values).any()


@pytest.mark.parametrize("name", ["default", "careful"])
def test_the_mishearing_is_found_with_or_without_sound_and_translation(pipeline, root, name):
    detector, turn = Detector.load(name), pipeline.translate(root / "examples/question.wav")
    [whole] = turn.segments
    assert not np.isnan(detector.features(whole)).all(axis=0).any()
    for segment in (whole, replace(whole, clip=None), replace(whole, clip=None, translation=None)):
        [span] = detector.flag(Turn((segment,), turn.recogniser)).spans
        assert span.first <= 4 <= span.last


def test_a_transcript_loads_no_acoustic_library():
    program = "import sys, detectors; detectors.Detector.load().flag(['the', 'weld']); print(*sys.modules)"
    assert not {"parselmouth", "cslt.recognisers.whisper", "detectors.evidence.ctc"} & set(
        subprocess.check_output([sys.executable, "-c", program], text=True).split()
    )


def test_tags_and_names():
    analysis = Analysis(segment_of("Yesterday I met Ingrid Okonkwo in the garden."), STEPS)
    assert analysis[Tagging].tags[1:] == ["PRON", "VERB", "PROPN", "PROPN", "ADP", "DET", "NOUN"]
    assert np.flatnonzero(analysis[Entities]["name"] > 0).tolist() == [3, 4]


def test_translation_confidence_is_missing_where_it_was_not_shown_to_hold(pipeline, detector):
    [german] = translate_segments(pipeline.translator, [segment_of("I have a gland nut for the bilge pump.")], "de")
    doubts = Analysis(german, STEPS)[TargetDoubt]
    assert doubts[0] < 0.4 < doubts.max()
    targets = detector.flag(Turn((german,), to="de")).target_words
    assert all(target.p_error > doubt for target, doubt in zip(targets, doubts, strict=True))
    for change in ({"language": "ar"}, {"translator": "mine"}):
        assert measure("translation", replace(german, translation=replace(german.translation, **change))) == {}


def test_a_moved_word_is_kept_and_a_changed_one_is_not():
    labels = mistranslated(["gestern", "kam", "er", "rasch", "heim"], ["kam", "er", "schnell", "heim", "gestern"])
    assert labels == [False, False, False, True, False]


@given(*[st.lists(st.sampled_from("abcdef"), max_size=8)] * 2)
def test_no_more_words_are_wrong_than_ter_has_edits(words, reference):
    wrong = mistranslated(words, reference)
    assert sum(wrong) <= translation_edit_rate(words, reference)[0]
    assert all(is_wrong for word, is_wrong in zip(words, wrong, strict=True) if word not in reference)


def test_the_table_lists_exactly_the_columns_that_the_sources_give(pipeline, root):
    [segment] = pipeline.translate(root / "examples/question.wav").segments
    assert evidence.measure(list(evidence.SOURCES), Analysis(segment, STEPS)).keys() == evidence.COLUMNS


@pytest.mark.parametrize(
    ("change", "again"),
    [
        ({}, []),
        ({"language": "de"}, [Reads.EVERYTHING]),
        ({"words": (Word("weld", confidence=0.5),)}, [Reads.EVERYTHING]),
        ({"words": (Word("well"),)}, [Reads.SPELLING, Reads.EVERYTHING]),
        ({"clip": Clip(np.zeros(9))}, list(Reads)),
    ],
)
def test_a_revision_computes_again_only_what_it_changes(change, again):
    computed = []
    steps = [
        type("Counted", (Step,), {"reads": reads, "compute": lambda self, _: computed.append(self.reads)})
        for reads in Reads
    ]
    before = Analysis(segment_of("weld", Clip(np.zeros(9))), STEPS)
    for step in steps * 2:
        before[step]
    after = before.revised(replace(before.segment, **change))
    for step in steps:
        after[step]
    assert computed == [*Reads, *again]
