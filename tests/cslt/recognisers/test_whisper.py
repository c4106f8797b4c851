from itertools import pairwise

import numpy as np
import pytest
from faster_whisper import WhisperModel as FasterWhisper
from transformers import WhisperFeatureExtractor

from cslt import InputError, Pipeline, Rival
from cslt.audio.reading import read_samples
from cslt.checkpoints import model_folder
from cslt.recognisers import RecognitionOptions
from cslt.recognisers.whisper import decoding
from cslt.recognisers.whisper.model import log_mel, pad_to
from cslt.recognisers.whisper.words import find_rivals
from cslt.text.alignment import find_errors
from cslt.text.tokens import tokenise
from cslt.values import Clip

SENTENCE = "The inspector found a small crack near the top of the second tank."
GERMAN = "Entschuldigung, können Sie mir bitte sagen, wann der nächste Zug nach München fährt?"
TIME = np.arange(8 * 16_000) / 16_000


def hear(pipeline, samples):
    return pipeline.translate((samples, 16_000))


def melody():
    pitch = 220 * 2 ** (np.random.default_rng(0).choice([0, 2, 4, 7, 9], 20)[(TIME * 2.5).astype(int)] / 12)
    phase = 2 * np.pi * np.cumsum(pitch * (1 + 0.01 * np.sin(35 * TIME))) / 16_000
    return 0.2 * sum(np.sin(k * phase) / k for k in range(1, 9)) * np.exp(-3 * (TIME % 0.4))


NOT_SPEECH = {
    "nothing": TIME[:0],
    "silence": 0 * TIME,
    "noise": np.random.default_rng(0).normal(0, 0.1, len(TIME)),
    "hum": 0.3 * np.sin(2 * np.pi * 50 * TIME),
    "music": melody(),
}


@pytest.mark.parametrize("sound", NOT_SPEECH)
def test_what_is_not_speech_gives_no_words(pipeline, sound):
    turn = hear(pipeline, NOT_SPEECH[sound])
    assert (turn.text, turn.translation) == ("", "")


@pytest.mark.parametrize("sound", ["silence", "noise", "music"])
def test_nor_if_the_voice_activity_model_lets_it_through(pipeline, sound):
    assert pipeline.recognise([Clip(NOT_SPEECH[sound].astype(np.float32))])[0].words == ()


def test_real_music_gives_no_words(pipeline, debian):
    music = debian("asterisk-moh-opsound-g722", "/usr/share/asterisk/moh/macroform-robot_dity.g722")
    assert pipeline.translate(music).text == ""


@pytest.mark.parametrize("answer", ["Yes.", "Okay.", "Stop."])
def test_a_one_word_answer_is_kept(pipeline, say, answer):
    assert tokenise(hear(pipeline, np.pad(say(answer), 5 * 16_000)).text) == tokenise(answer)


def test_telephone_audio(pipeline, say, save_audio, tmp_path):
    assert pipeline.translate(save_audio(tmp_path / "call.wav", say(SENTENCE), "pcm_mulaw", 8000)).text == SENTENCE


def test_speech_in_one_channel_of_two(pipeline, say):
    assert hear(pipeline, np.stack([0 * say(SENTENCE), say(SENTENCE)])).text == SENTENCE


def test_a_number_is_one_word_with_times_like_any_other(pipeline, say):
    words = hear(pipeline, say("The pipe is three point five meters long and was made in nineteen ninety eight.")).words
    numbers = {word.text.strip("."): word.end - word.start for word in words if word.text[0].isdigit()}
    assert numbers.keys() == {"3.5", "1998"}
    assert all(0.4 < length < 1.6 for length in numbers.values())


def test_a_long_recording_keeps_every_word_in_order_and_in_place(pipeline, say):
    texts = [SENTENCE, "Please close the valve before you leave.", "We will need more water tomorrow morning."] * 4
    sounds = [np.pad(say(text), (0, 8000)) for text in texts]
    turn = hear(pipeline, np.concatenate(sounds))
    assert len(turn.segments) > 1
    assert tokenise(turn.text) == tokenise(" ".join(texts))
    assert all(one.start <= one.end <= other.start for one, other in pairwise(turn.words))
    last_words = np.cumsum([len(text.split()) for text in texts]) - 1
    ends = np.cumsum([len(sound) for sound in sounds]) / 16_000 - 0.8
    np.testing.assert_allclose([turn.words[index].end for index in last_words], ends, atol=0.45)


def test_a_loop_in_the_short_window_is_decoded_again(pipeline, say, monkeypatch):
    monkeypatch.setattr(decoding, "_window", lambda mel: int(mel.shape[1] / 100) + 1)  # too little padding
    model, mel = pipeline.recogniser._model, log_mel(say("Please close the valve."), 80)
    [unguarded] = decoding._decode(model, [mel], model.prompt(), decoding._window(mel))
    [guarded] = decoding.decode(model, [mel], model.prompt())
    assert unguarded.beam.best.tokens.count("Ġvalve") > 1
    assert guarded.beam.best.tokens.count("Ġvalve") == 1


def test_a_speaker_may_really_repeat_a_phrase(pipeline, say):
    assert tokenise(hear(pipeline, say("Close the main valve. Close the main valve.")).text).count("valve") == 2


@pytest.mark.parametrize("recogniser", ["openai/whisper-base.en", "openai/whisper-tiny"])
def test_another_language_is_noticed(say, debian, recogniser):
    pipeline = Pipeline(None, recogniser)
    prompts = debian("asterisk-core-sounds-fr-g722", "/usr/share/asterisk/sounds/fr_CA_f_June")
    assert not pipeline.translate(prompts / "agent-alreadyon.g722").is_english
    assert hear(pipeline, say(SENTENCE)).is_english


def test_another_language_in_an_english_accent_is_still_not_trusted(pipeline, detector, say):
    flags = detector.flag(hear(pipeline, say(GERMAN, reads="de")))
    assert flags.p_error > 0.95
    assert np.mean([word.flagged for word in flags.words]) > 0.7


def test_words_agree_with_faster_whisper(pipeline, root):
    samples = read_samples(root / "examples/question.wav")
    peer = FasterWhisper(str(model_folder("openai/whisper-base.en")), compute_type="int8")
    theirs = {w.word.strip(): w for segment in peer.transcribe(samples, word_timestamps=True)[0] for w in segment.words}
    shared = [(word, theirs[word.text]) for word in hear(pipeline, samples).words if word.text in theirs]
    assert len(shared) >= 5
    assert np.median([abs(ours.confidence - other.probability) for ours, other in shared]) < 0.03
    assert np.median([abs(ours.end - other.end) for ours, other in shared]) < 0.06
    assert all(ours.confidence == pytest.approx(np.mean(ours.token_probabilities)) for ours, _ in shared)


def test_spelled_letters_are_all_kept(pipeline, say):
    words = [word.text for word in hear(pipeline, say("C, I, N, D, Y.")).words]
    assert not any(find_errors("c i n d y", words).wrong)


def test_the_spectrogram_is_that_of_transformers(say):
    theirs = WhisperFeatureExtractor()(say(SENTENCE), sampling_rate=16_000).input_features[0]
    np.testing.assert_allclose(pad_to(log_mel(say(SENTENCE), 80), 30), theirs, atol=1e-3)


def test_rivals_are_what_other_hypotheses_have_in_a_words_place():
    others = [
        ("Do not cut fifty wires", 0.2),
        ("do cut 15 wires.", 0.1),
        ("do, cut 15", 0.3),
        ("Do cut 50 wires!", 0.1),
    ]
    assert find_rivals(["Do", "cut", "50", "wires."], others) == [
        (),
        (Rival("not cut", 0.2),),
        (Rival("15", 0.4),),
        (Rival("15", 0.3),),
    ]


def test_a_multilingual_model_writes_the_language_asked_for_and_names_the_one_it_hears(say, debian):
    prompts = debian("asterisk-core-sounds-fr-g722", "/usr/share/asterisk/sounds/fr_CA_f_June")
    clips = [Clip(read_samples(prompts / "agent-alreadyon.g722")), Clip(say(SENTENCE))]
    pipeline = Pipeline(None, "openai/whisper-tiny")
    french, english = pipeline.recognise(clips, RecognitionOptions(language="fr"))
    assert (french.language, french.is_english, english.language) == ("fr", False, "en")
    assert "votre" in [word.text for word in french.words]
    assert [segment.language for segment in pipeline.recognise(clips)] == ["fr", "en"]
    with pytest.raises(InputError, match="does not know the language 'xx'"):
        pipeline.recognise(clips, RecognitionOptions(language="xx"))


def test_a_hotword_gives_a_name_its_spelling(pipeline, say):
    clips = [Clip(say("Please give the report to Katherine before you leave."))]
    [plain], [prompted] = (
        pipeline.recognise(clips),
        pipeline.recognise(clips, RecognitionOptions(hotwords=("Kathryn",))),
    )
    assert plain.words[5].text != prompted.words[5].text == "Kathryn"


@pytest.mark.parametrize("terms", [0, 5, 100])
def test_the_search_writes_as_many_tokens_as_it_may_however_long_the_prompt(pipeline, say, terms):
    model = pipeline.recogniser._model
    [beam] = model.search([model.encode(pad_to(log_mel(say(SENTENCE), 80), 15))], model.prompt("en", ["a"] * terms), 6)
    assert max(len(hypothesis.tokens) for hypothesis in beam.hypotheses) == 6


@pytest.mark.parametrize(
    ("options", "message"), [({"language": "de"}, "only English, not 'de'"), ({"hotwords": ("a",) * 200}, "399 tokens")]
)
def test_options_that_the_model_cannot_meet_are_refused(pipeline, say, options, message):
    with pytest.raises(InputError, match=message):
        pipeline.recognise([Clip(say(SENTENCE))], RecognitionOptions(**options))
