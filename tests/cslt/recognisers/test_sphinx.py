import json

import pytest

from cslt.recognisers.sphinx import Arc, confusion_network


def test_arcs_join_the_slot_that_they_overlap_most():
    pivot = [Arc("a", 0, 1, 0.5), Arc("while", 1, 3, 0.6)]
    arcs = [*pivot, Arc("while", 0.9, 3, 0.1), Arc("weld", 0, 3, 0.3), Arc("the", 0, 0.9, 0.1), Arc("", 0, 1, 0.1)]
    first, second = confusion_network(pivot, arcs)
    assert first == pytest.approx({"a": 0.5, "the": 0.1, "": 0.4})
    assert second == pytest.approx({"while": 0.7, "weld": 0.3, "": 0})


def test_sphinx_is_judged_by_its_own_detector(cslt, root):
    result = cslt("translate", root / "examples/question.wav", "--recogniser", "sphinx", "--json")
    record = json.loads(result.stdout)
    assert result.stderr == ""
    assert record["text"].endswith("the wound")
    assert all(0 <= word["confidence"] <= 1 and word["start"] < word["end"] for word in record["words"])
    assert any(span["alternatives"] for span in record["spans"])


def test_a_recogniser_without_one_falls_back_and_says_so(cslt, root):
    result = cslt("translate", root / "examples/question.wav", "--recogniser", "openai/whisper-tiny.en")
    [warning] = result.stderr.splitlines()
    assert "fitted for openai/whisper-tiny.en, so the general one judges" in warning
    assert "likely misheard" in result.stdout
