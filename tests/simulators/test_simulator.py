import gc
import json
import pickle
import random
import subprocess
import sys
import weakref
from math import inf

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cslt import InputError
from cslt.training.recipes import Recipe
from simulators import Simulator
from simulators.edits import Sentence
from simulators.methods import METHODS, Method
from simulators.methods.lexical import LexicalMethod
from simulators.training.from_scratch import SimulatorSettings
from simulators.vocabulary import Vocabulary


def with_quirks(sentence):
    """A recogniser that no general model could foresee."""
    return sentence.lower().replace("flange", "orange").replace("copper pipe", "cop a type").replace(" a ", " ")


@pytest.mark.parametrize(
    ("said", "heard"),
    [
        ("The weld is cracked.", "the world is cracked"),
        ("We sold 15 of them", "we sold 50 of them"),
        ("I, I think so", "i think so"),
        ("He walked to town", "he walks to town"),
        ("We flew to Redfern.", "we flew to red fern"),
        ("It is an ice house", "it is a nice house"),
    ],
)
def test_each_kind_of_error_is_among_the_guesses(simulator, said, heard):
    assert heard in simulator.hypotheses(said)


def test_context_changes_the_odds(simulator):
    score_edits = LexicalMethod(simulator.model, Vocabulary()).score_edits

    def odds_of_dropping_the_third_word(text):
        return dict(zip(*score_edits(Sentence.of(text)), strict=True))[2, 3, ()]

    assert odds_of_dropping_the_third_word("and the the rest") > odds_of_dropping_the_third_word("and all the rest") + 2


def test_the_list_is_ranked_by_probability(simulator):
    sentence = Sentence.of(text := "please bring seven boxes tomorrow")
    odds = dict(zip(*LexicalMethod(simulator.model, Vocabulary()).score_edits(sentence), strict=True))
    guesses = simulator.hypotheses(text, 30)
    totals = [sum(odds.get(edit, -inf) for edit in sentence.edits_to(guess)) for guess in guesses]
    known = [total for total in totals[1:] if -inf < total < 0]
    assert guesses[0] == text
    assert len(known) > 20
    assert known == sorted(known, reverse=True)


@given(st.text(max_size=30), st.integers(1, 20))
def test_any_text_gives_distinct_guesses(simulator, text, count):
    guesses = simulator.hypotheses(text, count)
    assert 1 <= len(set(guesses)) == len(guesses) <= count


@pytest.mark.parametrize("method", METHODS)
def test_each_method_repeats_itself_and_leaves_the_global_generators_alone(method):
    simulator, before = Simulator.load(method=method), (random.getstate(), np.random.get_state()[1].tolist())  # noqa: NPY002
    guesses = simulator.hypotheses("The boy was in the house.", 20, seed=3)
    assert "the boy was in the house" in guesses[:5]
    assert 5 < len(set(guesses)) == len(guesses) <= 20
    assert simulator.hypotheses("The boy was in the house.", 20, seed=3) == guesses
    assert (simulator.hypotheses("The boy was in the house.", 20, seed=4) == guesses) == (
        method in ("lexical", "confmat")
    )
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before  # noqa: NPY002
    assert simulator.hypotheses("你好")


@pytest.mark.parametrize("method", ["lexical", "combined"])
def test_a_used_simulator_pickles_and_frees_its_model_at_once(method):
    simulator = Simulator.load(method=method)
    guesses, noisy = simulator.hypotheses("a torn sail", 3), simulator.noise("a torn sail in Zantor", 0.6)
    copy = pickle.loads(pickle.dumps(simulator))
    assert (copy.hypotheses("a torn sail", 3), copy.noise("a torn sail in Zantor", 0.6)) == (guesses, noisy)
    parts = [weakref.ref(part) for part in (simulator.model, simulator.model.word_stats, simulator.model.error_table)]
    gc.disable()  # so that a reference cycle fails the test
    try:
        del simulator
        assert [part() is None for part in parts] == [True] * 3
    finally:
        gc.enable()


class Moo(Method):
    def guess(self, sentence, count, random):
        return ["moo"]


def test_a_new_method_is_one_class_and_one_line(monkeypatch, sentences):
    monkeypatch.setattr("simulators.methods.Moo", Moo, raising=False)
    monkeypatch.setitem(METHODS, "moo", "simulators.methods:Moo")
    simulator = Simulator.load(method="moo")
    assert simulator.hypotheses("a torn sail") == ["moo"]
    assert "moo" in simulator.noise(" ".join(sentences[:20]), 0.4).split()


@pytest.mark.parametrize(("method", "said"), [("lexical", "we flew to zandor"), ("confmat", "we flew to zantor")])
def test_a_users_words_can_be_heard(method, said):
    def is_heard(**more):
        return "we flew to zantor" in Simulator.load(method=method, **more).hypotheses(said)

    assert (is_heard(), is_heard(vocabulary=["Zantor"])) == (False, True)


def test_two_hundred_pairs_teach_a_recognisers_quirks(simulator, sentences, tmp_path):
    fitted = simulator.fit((text, with_quirks(text)) for text in sentences[::8][:200])
    fitted.save(tmp_path / "mine")
    text = "Is the flange ready for inspection?"
    assert "is the orange ready for inspection" not in simulator.hypotheses(text, 5)
    assert "is the orange ready for inspection" in fitted.hypotheses(text, 2)
    assert Simulator.load(tmp_path / "mine").hypotheses(text) == fitted.hypotheses(text)
    assert sum("orange" in fitted.noise(text, 0.15, seed=seed) for seed in range(100)) > 25


@pytest.mark.parametrize(
    ("pairs", "message"),
    [([], "no usable pairs"), ([("Fifty cats.", "50 cats")], "no errors"), ([("one two", "eins zwei")], "in step")],
)
def test_pairs_that_teach_nothing_are_refused(simulator, pairs, message):
    with pytest.raises(InputError, match=message):
        simulator.fit(pairs)


def test_the_profiles_differ(simulator):
    lists = {tuple(Simulator.load(name).hypotheses("and so we we left", 20)) for name in ("whisper", "conventional")}
    assert len(lists | {tuple(simulator.hypotheses("and so we we left", 20))}) == 3


def test_the_shipped_model_was_made_by_its_recipe(simulator):
    assert SimulatorSettings(**simulator.model.fitted_on["recipe"]) == Recipe.read("simulator").settings(
        SimulatorSettings
    )


def test_the_default_needs_neither_pynini_nor_pytorch():
    hidden = (
        "import sys; sys.modules.update(pynini=None, torch=None, sklearn=None); from cslt.app.cli import main; main()"
    )

    def run(*options):
        command = [sys.executable, "-c", hidden, "simulate", "hello there", "-n", "3", "--json", *options]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    assert json.loads(run().stdout)["hypotheses"][0] == "hello there"
    assert 'pip install "cslt[transducers]"' in run("--method", "confmat").stderr


def test_fit_then_simulate_then_evaluate(cslt, sentences, tmp_path):
    rows = [json.dumps({"text": text, "pred_text": with_quirks(text)}) for text in sentences[::31]]
    (tmp_path / "nemo.json").write_text("\n".join(rows))
    assert cslt("fit-simulator", "nemo.json", "--out", "mine", cwd=tmp_path).returncode == 0

    result = cslt(
        "simulate", "-", "-n", 2, "--simulator", "mine", "--json", input="the flange\n\nA cat.\n", cwd=tmp_path
    )
    records = list(map(json.loads, result.stdout.splitlines()))
    assert [record["text"] for record in records] == ["the flange", "", "A cat."]
    assert "the orange" in records[0]["hypotheses"]

    result = cslt("evaluate", "simulator", "nemo.json", "--simulator", "mine", "--every", 3, "--json", cwd=tmp_path)
    assert json.loads(result.stdout)["chunk_recall"]["value"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["simulate", "absent.txt"], "absent.txt: No such file"),
        (["simulate", "hello", "--simulator", "a.tsv"], "a.tsv: not a cslt model"),
        (["simulate", "hello", "--simulator", "wisper"], "the shipped simulators are general, whisper"),
        (["simulate", "word " * 3000], "over the limit"),
        (["fit-simulator", "a.tsv", "--out", "a.tsv"], "would overwrite the input"),
        (["fit-simulator", "a.tsv", "--out", "mine"], "a.tsv: the hypotheses have no errors"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(cslt, tmp_path, arguments, message):
    (tmp_path / "a.tsv").write_text("reference\thypothesis\nyes\tyes\n")
    result = cslt(*arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a.tsv"]


def test_a_recipe_builds_a_simulator_from_nothing(cslt, sentences, tmp_path):
    (tmp_path / "a.tsv").write_text(
        "ref\thyp\n" + "".join(f"{text}\t{with_quirks(text)}\n" for text in sentences[::13])
    )
    (tmp_path / "small.toml").write_text(
        'makes = "simulator"\nfolds = 2\nranker_epochs = 30\nseq2seq_steps = 2\nprepared_words = 5\n'
        'groups = [{ pairs = ["a.tsv"], profile = "mine" }]'
    )
    result = cslt("build", "small.toml", "--out", "mine", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "tom found the orange again" in Simulator.load(tmp_path / "mine").hypotheses("Tom found the flange again", 3)
