from math import exp

import pytest
from pocketsphinx import LogMath, NGramModel

from cslt.text.ngrams import write_trigram

VOCABULARY = {"the": 5, "weld": 1, "pipe": 1, "is": 3, "cracked": 1, "unseen": 1}


@pytest.mark.parametrize("history", [[], ["<s>"], ["weld", "the"], ["unseen", "pipe"], ["is", "unseen"]])
def test_as_pocketsphinx_reads_it_every_distribution_sums_to_one(tmp_path, history):
    sentences = ["the weld is cracked", "the pipe is rusty", "the weld is the weld"]
    write_trigram(map(str.split, sentences), VOCABULARY, tmp_path / "lm.arpa")
    model = NGramModel.readfile(str(tmp_path / "lm.arpa"))
    probabilities = {word: exp(LogMath().log_to_ln(model.prob([word, *history]))) for word in [*VOCABULARY, "</s>"]}
    assert sum(probabilities.values()) == pytest.approx(1, abs=0.005)
    assert min(probabilities.values()) > 0
    assert "rusty" not in (tmp_path / "lm.arpa").read_text()
