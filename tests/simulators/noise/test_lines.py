import pickle
from functools import partial

import datasets
import jiwer
import pytest
from hypothesis import given
from hypothesis import strategies as st
from torch.utils.data import DataLoader

from cslt import InputError
from cslt.text.tokens import tokenise
from simulators import Simulator
from simulators.noise.blocks import realign
from simulators.noise.lines import Noise, split

PROTECTED = ["https://a.org/the/cat?x=1", "me@home.org", "{name}", "{{ the user }}", "%s", "%(count)d", "__URL__"]
PROTECTED += ['<a href="the cat">', "<b>bold</b>", "[no speech]", "$HOME", "&amp;", "@tom", "a.txt"]
lines = st.lists(
    st.sampled_from(["The", "cat,", "sat.", "", "$15", "well-known", "你好", "\u2028", "\r", "<", *PROTECTED]),
    max_size=12,
)


def plain(texts):
    return [" ".join(tokenise(text)) for text in texts]


@pytest.mark.parametrize("rate", [0.05, 0.2, 0.4])
@pytest.mark.parametrize("style", ["written", "spoken"])
def test_the_rate_by_jiwer_is_the_one_asked_for(simulator, sentences, rate, style):
    noisy = [simulator.noise(text, rate, line=line, style=style) for line, text in enumerate(sentences * 2)]
    assert jiwer.wer(plain(sentences * 2), plain(noisy)) == pytest.approx(rate, abs=0.01)


def test_errors_come_in_bursts_and_more_sentences_stay_clean_than_by_chance(simulator, sentences):
    results = [simulator.noised(text, 0, 0, Noise(0.15)) for text in sentences]
    assert sum(not each.errors for each in results) > 1.3 * sum(0.85**each.words for each in results)
    misheard = [place + 1 in each.misheard for each in results for place in each.misheard]
    assert sum(misheard) > 0.3 * len(misheard)


@given(lines.map(" ".join), st.integers())
def test_whatever_got_no_error_is_untouched(simulator, text, seed):
    result = simulator.noised(text, 0, 0, Noise(0.6, seed))
    assert " ".join(result.before) == text
    assert bool(tokenise(result.text)) == bool(tokenise(text))
    for place, (old, new) in enumerate(zip(result.before, result.after, strict=True)):
        assert place in result.misheard or new in (old, f"{old}.", f"{old},")
    assert [result.text.count(each) for each in PROTECTED] == [text.count(each) for each in PROTECTED]
    assert simulator.noise(text, 0, seed=seed) == text


@given(st.text(max_size=40), st.sampled_from(["written", "spoken"]))
def test_any_text_is_taken_and_keeps_some_word(simulator, text, style):
    assert " ".join(split(text)) == text
    noisy = simulator.noise(text, 0.5, style=style)
    assert noisy.strip() or not tokenise(text)
    assert noisy.count("\n") <= text.count("\n")


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ('"Well-known," she said -- in 1998!', "well known she said in nineteen ninety eight"),
        ("It's $4 billion, or 7.5%.", "it's four billion dollars or seven point five percent"),
        ("Tom & José", "tom and josé"),
        *((f"See {each} now.", f"see {each} now") for each in PROTECTED),
    ],
)
def test_the_spoken_style(simulator, written, spoken):
    assert simulator.noise(written, 0, style="spoken") == spoken


def test_each_of_seed_line_and_epoch_changes_the_errors(simulator, sentences):
    text = " ".join(sentences[:8])
    choices = [{}, {}, {"seed": 1}, {"line": 1}, {"epoch": 1}]
    assert len({simulator.noise(text, 0.3, **choice) for choice in choices}) == 4


def test_another_method_can_supply_the_words(sentences):
    simulator = Simulator.load(method="confmat-sampled")
    noisy = [simulator.noise(text, 0.2, line=line) for line, text in enumerate(sentences[::4])]
    assert jiwer.wer(plain(sentences[::4]), plain(noisy)) == pytest.approx(0.2, abs=0.025)


@pytest.mark.parametrize("options", [{"wer": 15}, {"wer": -0.1}, {"wer": float("nan")}, {"style": "shouted"}])
def test_bad_settings_are_refused(simulator, options):
    with pytest.raises(InputError, match="should be"):
        simulator.noise("hello", **options)


def test_links_follow_their_words():
    pieces = ["a", "", "b", "c", "d"], ["", "", "x y", "c", "d"]
    assert realign("0-0 1-5 2-5 3-2", *pieces) == "0-5 1-5 2-5 3-2"
    assert realign("0-0 5-1 5-2 2-3", *pieces, side=1) == "5-0 5-1 5-2 2-3"


def noise_all(simulator, texts):
    return [simulator.noise(text, 0.3) for text in texts]


def test_pickles_datasets_and_data_loaders_give_the_same_text(simulator, sentences):
    texts = sentences[::50]
    fresh = pickle.dumps(Simulator.load())
    expected = noise_all(simulator, texts)
    assert len(pickle.dumps(simulator)) == pytest.approx(len(fresh), rel=0.01)
    assert noise_all(pickle.loads(fresh), texts) == expected

    mapped = datasets.Dataset.from_dict({"en": texts}).map(
        lambda row: {"en": simulator.noise(row["en"], 0.3)}, num_proc=2
    )
    assert list(mapped["en"]) == expected
    loader = DataLoader(texts, batch_size=4, num_workers=2, collate_fn=partial(noise_all, simulator))
    assert [text for batch in loader for text in batch] == expected
