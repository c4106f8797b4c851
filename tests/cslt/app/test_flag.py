import json
import re
import subprocess

import numpy as np
import parselmouth
import pytest
import webvtt
from parselmouth.praat import call

from detectors.metrics import nce

MARKUP = "</script><img src=x onerror=alert(1)>&-->"


@pytest.fixture(scope="module")
def folder(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("flag")
    record = json.loads((root / "examples/deploy/utterance.json").read_text())
    (folder / "wire.json").write_text(json.dumps(record))
    record["words"].append({"word": MARKUP, "start": 2.0, "end": 2.0})
    (folder / "odd.json").write_text(json.dumps(record))
    return folder


def test_doubtful_words_are_bracketed_and_a_bad_file_stops_no_other(cslt, folder):
    result = cslt("flag", "none.json", "wire.json", cwd=folder)
    assert (result.returncode, result.stderr) == (1, "cslt: none.json: No such file or directory\n")
    assert "wire for [a while being.]" in result.stdout


def test_our_own_records_can_be_flagged_again(cslt, folder):
    first = cslt("flag", "wire.json", "--json", cwd=folder).stdout
    assert cslt("flag", "-", "--json", input=first).stdout == first
    assert "translation" not in json.loads(first)


def test_a_transcript_in_another_language_is_not_trusted(cslt):
    record = json.loads(
        cslt("flag", "-", "--json", input='{"language": "ca", "segments": [{"text": "el gos"}]}').stdout
    )
    assert (record["is_english"], [word["flagged"] for word in record["words"]]) == (False, [True, True])


def test_sclite_scores_the_ctm(cslt, debian, folder):
    cslt("flag", "wire.json", "--out", "wire.ctm", cwd=folder)
    (folder / "wire.stm").write_text("wire 1 ann 0 3 we need 2 rolls of wire for welding\n")
    sclite = [
        debian("sctk", "/usr/bin/sctk"),
        "sclite",
        "-r",
        "wire.stm",
        "stm",
        "-h",
        "wire.ctm",
        "ctm",
        "-o",
        "sum",
        "stdout",
    ]
    summary = re.search(r"Sum/Avg.*", subprocess.check_output(sclite, cwd=folder, text=True))[0]
    p_error = [word["p_error"] for word in json.loads(cslt("flag", folder / "wire.json", "--json").stdout)["words"]]
    assert float(summary.split("|")[-2]) == pytest.approx(nce(np.arange(10) > 6, np.array(p_error)), abs=0.002)


def test_praat_finds_every_word_in_the_textgrid(cslt, folder):
    cslt("flag", "odd.json", "--out", "odd.TextGrid", cwd=folder)
    grid = parselmouth.read(str(folder / "odd.TextGrid"))
    labels = [call(grid, "Get label of interval", 1, n + 1) for n in range(call(grid, "Get number of intervals", 1))]
    assert " ".join(filter(None, labels)) == f"We need 2 rolls of wire for a while being. {MARKUP}"


def test_subtitles_mark_the_flagged_words_and_nothing_else(cslt, folder):
    [cue] = webvtt.from_string(cslt("flag", "odd.json", "--format", "vtt", cwd=folder).stdout)
    assert cue.start == "00:00:00.120"
    assert "wire for <u.flagged>a</u>" in cue.raw_text
    assert "&lt;img" in cue.raw_text
    assert "<img" not in cue.raw_text


def test_the_page_lists_the_likeliest_error_first_and_plays_it(cslt, folder, open_page, save_audio):
    save_audio(folder / "odd.wav", np.sin(np.arange(64_000) / 9) / 4)
    cslt("flag", "odd.json", "--audio", "odd.wav", "--detector", "general", "--out", "odd.html", cwd=folder)
    page = open_page()
    page.goto((folder / "odd.html").as_uri())
    assert page.locator(".word").last.inner_text() == MARKUP
    assert page.locator("li mark").first.inner_text().startswith("a while being")
    page.evaluate("() => { player.onplaying = () => { window.began = player.currentTime } }")
    page.locator(".word", has_text="wire").click()
    page.wait_for_function("() => player.paused && player.played.length")
    start, end = page.evaluate("() => [began, player.currentTime]")
    assert 0.9 < start < 1.14 < 1.5 < end < 2.5


@pytest.fixture
def flag_with_a_wrong_word(cslt, pipeline, save_audio, tmp_path):
    """The records of a transcript with times, no confidences and one word replaced: alone, and with its sound."""

    def flag(samples, said, written):
        heard = pipeline.translate(save_audio(tmp_path / "a.wav", samples)).words
        words = [{"word": word.text, "start": word.start, "end": word.end} for word in heard]
        [replaced] = [word for word in words if word["word"] == said]
        replaced["word"] = written
        (tmp_path / "a.json").write_text(json.dumps({"words": words}))
        return [
            json.loads(cslt("flag", "a.json", "--json", *more, cwd=tmp_path).stdout)
            for more in ([], ["--audio", "a.wav", "--to", "de"])
        ]

    return flag


def test_the_sound_shows_an_error_that_the_words_alone_hide(flag_with_a_wrong_word, say):
    samples = np.hstack([say("Good morning."), np.zeros(32_000), say("We sold the house last year.")])
    alone, full = flag_with_a_wrong_word(samples, said="house", written="company")
    assert not alone["spans"]
    likeliest, before = max(zip(full["words"], alone["words"], strict=True), key=lambda pair: pair[0]["p_error"])
    assert likeliest["word"] == "company"
    assert likeliest["p_error"] > 2 * before["p_error"]
    assert "Unternehmen" in full["translation"]


@pytest.mark.xfail(
    strict=True,
    raises=AssertionError,
    reason="without confidences, the sound counts for too little against a wrong word that reads well",
)
def test_a_plainly_wrong_word_is_flagged_from_its_sound(flag_with_a_wrong_word, say):
    """The word gets a `p_error` of about 0.04 and the threshold is 0.37, so int8 rounding cannot make this pass."""
    samples = say("We had a loss in the second quarter of the year.")
    alone, full = flag_with_a_wrong_word(samples, said="second", written="first")
    assert not alone["spans"]
    assert ["first" in span["text"] for span in full["spans"]] == [True]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["wire.json", "--out", "wire.json"], "would overwrite the input"),
        (["wire.json", "--out", "out.doc"], "out.doc: end its name in"),
        (["wire.json", "none.json", "--out", "out.jsonl"], "none.json: No such file"),
        (["wire.json", "odd.json", "--out", "out.vtt"], "WebVTT holds one recording"),
        (["wire.json", "--audio", "none.wav", "--out", "out.html"], "none.wav: No such file"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(cslt, folder, arguments, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = cslt("flag", *arguments, cwd=folder)
    [line] = result.stderr.splitlines()
    assert (result.returncode, message in line) == (1, True)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
