"""Every format says "Well, it's 50" with the same times and, where it has them, the same confidences."""

# ruff: noqa: E501  (one format to a line reads best)
import gzip
import json

import pytest

from cslt import InputError
from cslt.formats.transcripts import read_transcripts

ROWS = [("Well,", 0.0, 0.5, 0.9), ("it's", 0.5, 1.25, 0.25), ("50", 1.5, 2.0, 1.0)]
UNRATED = [(text, start, end, None) for text, start, end, _ in ROWS]
UNTIMED = [(text, None, None, None) for text, *_ in ROWS]


def items(*keys, scale=1, convert=lambda value: value, prefix="", **more):
    return [
        dict(zip(keys, (prefix + text, *map(convert, (start * scale, end * scale, confidence))), strict=False)) | more
        for text, start, end, confidence in ROWS
    ]


def with_alternatives(convert, mark):
    words = [
        {
            "start_time": convert(start),
            "end_time": convert(end),
            "alternatives": [{"content": text.strip(","), "confidence": convert(p)}],
        }
        for text, start, end, p in ROWS
    ]
    return [words[0], {"type": "punctuation", "alternatives": [{"content": ",", "confidence": 0}], **mark}, *words[1:]]


def google(rows, **more):
    words = [{"word": text, "startTime": f"{start}s", "endTime": f"{end}s", **more} for text, start, end, _ in rows]
    return {"alternatives": [{"words": words}]}


PLAIN = items("word", "start", "end", "confidence")
SPACED = items("word", "start", "end", "probability", prefix=" ")
PIECES = [
    SPACED[0],
    SPACED[1] | {"word": " it", "end": 1, "probability": 0.4},
    SPACED[1] | {"word": "'s", "probability": 0.1},
    SPACED[2],
]
ALIGNED = [*items("word", "start", "end", "score")[:2], {"word": "50"}]
VOSK = items("word", "start", "end", "conf")
MILLISECONDS = [
    item | {"start": int(item["start"]), "end": int(item["end"])}
    for item in items("text", "start", "end", "confidence", scale=1000)
]
DEEPGRAM = items("punctuated_word", "start", "end", "confidence", word="bare")
TICKS = [
    {"word": t, "offsetInTicks": s * 1e7, "durationInTicks": (e - s) * 1e7, "confidence": p} for t, s, e, p in ROWS
]
SDK = [{"Word": t, "Offset": s * 1e7, "Duration": (e - s) * 1e7, "Confidence": p} for t, s, e, p in ROWS]
WATSON = {
    "final": True,
    "alternatives": [{"timestamps": [r[:3] for r in ROWS], "word_confidence": [r[::3] for r in ROWS]}],
}
ENTITIES = with_alternatives(float, {"attaches_to": "previous"})
ENTITIES[-1] |= {"type": "entity", "spoken_form": [dict(ENTITIES[-1])], "written_form": [dict(ENTITIES[-1])]}
OLD = [{"name": t.strip(","), "time": str(s), "duration": str(e - s), "confidence": str(p)} for t, s, e, p in ROWS]
PROTO = [
    {"word": t, "end_time": {"seconds": str(int(e)), "nanos": e % 1 * 1e9}, "confidence": 0}
    | ({"start_time": s} if s else {})
    for t, s, e, _ in ROWS
]

FORMATS = {
    "whisper": ([{"text": "", "segments": [{"words": PIECES[:3]}, {"words": PIECES[3:]}]}], ROWS),
    "whisper without times": ([{"segments": [{"start": 0, "end": 2, "text": " Well, it's 50"}]}], UNTIMED),
    "openai": ([{"segments": [{"text": "Well, it's 50"}], "words": items("word", "start", "end")}], UNRATED),
    "faster-whisper": ([[{"id": n, "avg_logprob": -1, "words": [w]} for n, w in enumerate(SPACED)]], ROWS),
    "whisperx": ([{"segments": [{"words": ALIGNED}], "word_segments": ALIGNED}], [*UNRATED[:2], UNTIMED[2]]),
    "whisper-timestamped": ([{"segments": [{"words": [*items("text", "start", "end", "confidence"), {"text": "[*]"}]}]}], ROWS),
    "vosk": ([{"partial": "well"}, {"result": VOSK[:2], "text": ""}, {"text": ""}, {"result": VOSK[2:]}], ROWS),
    "amazon": ([{"results": {"transcripts": [], "items": with_alternatives(str, {})}}], ROWS),
    "google": ([{"results": [google(ROWS[:2]), google(ROWS[2:])]}], UNRATED),
    "google with speakers": ([{"response": {"results": [google(ROWS[:2]), google(ROWS, speakerTag=1)]}}], UNRATED),
    "google from python": ([{"results": [{"alternatives": [{"words": PROTO}]}]}], UNRATED),
    "azure": ([{"recognizedPhrases": [{"nBest": [{"words": TICKS}, {"words": TICKS}]}]}], ROWS),
    "azure's sdk": ([{"NBest": [{"Words": SDK[:1]}]}, {"NBest": [{"Words": SDK[1:]}]}], ROWS),
    "ibm": ([{"result_index": 0, "results": [WATSON | {"final": False}, WATSON]}], ROWS),
    "ibm's job": ([{"id": "x", "results": [{"result_index": 0, "results": [WATSON]}]}], ROWS),
    "deepgram": ([{"results": {"channels": [{"alternatives": [{"words": DEEPGRAM}]}], "utterances": [{"words": DEEPGRAM}]}}], ROWS),
    "assemblyai": ([{"id": "x", "audio_url": "", "words": MILLISECONDS, "utterances": [{"words": MILLISECONDS}]}], ROWS),
    "speechmatics": ([{"format": "2.9", "job": {}, "results": ENTITIES}], ROWS),
    "speechmatics 1": ([{"words": [OLD[0], {"name": ",", "time": "0.5", "duration": "0"}, *OLD[1:]]}], ROWS),
    "a record": ([{"id": "call", "text": "Well, it's 50", "words": PLAIN}], ROWS),
    "a list of words": ([PLAIN], ROWS),
    "strings": ([{"id": "call", "words": ["Well,", "it's", "50"]}], UNTIMED),
}  # fmt: skip
TEXTS = {
    "ctm": (";; by Kaldi\ncall A 0 0.5 Well, 0.9\ncall A .5 0.75 it's 0.25\n\ncall\tA 1.5 0.5 50 1.00", ROWS),
    "text": ("Well, it's\n\n50\n", UNTIMED),
    **{
        f"{name}, {layout}": ("\n".join(json.dumps(each, indent=indent) for each in documents), expected)
        for name, (documents, expected) in FORMATS.items()
        for layout, indent in (("compact", None), ("indented", 1))
    },
}


@pytest.mark.parametrize("name", TEXTS)
def test_no_word_is_lost_or_doubled(name, tmp_path):
    text, expected = TEXTS[name]
    (tmp_path / "call.out").write_text(text)
    (tmp_path / "call.json.gz").write_bytes(gzip.compress(f"\n{text}\n\n".replace("\n", "\r\n").encode("utf-8-sig")))
    [transcript] = read_transcripts(tmp_path / "call.out")
    assert transcript.id == "call"
    assert [(word.text, word.start, word.end, word.confidence) for word in transcript.words] == expected
    assert list(read_transcripts(tmp_path / "call.json.gz")) == [transcript]


def test_recordings_and_channels_stay_apart(tmp_path):
    (tmp_path / "a").write_text("x A 0 1 one\nx B 0 1 two\ny A 0 1 three\nx A 1 1 four")
    found = [(each.id, each.channel, len(each.words)) for each in read_transcripts(tmp_path / "a")]
    assert found == [("x", "A", 2), ("x", "B", 1), ("y", "A", 1)]


def test_text_that_opens_with_a_bracket_is_text(tmp_path):
    (tmp_path / "a").write_text("[Music] Hello")
    assert [word.text for each in read_transcripts(tmp_path / "a") for word in each.words] == ["[Music]", "Hello"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"id": 1, "words": []}\n{"id": 2, "words": [', "line 2: not JSON"),
        ('{\n"results": {\n"transcripts": [],,', "line 3: not JSON"),
        ('{"weather": "fine"}', "line 1: not a transcript in any format"),
        ('{"words": [{"start": 1}]}', "it lacks 'word'"),
        ('{"words": [{"word": "a", "confidence": 93}]}', "should be from 0 to 1, not 93"),
        ('{"audio_url": "", "status": "queued", "words": null}', "its status is 'queued'"),
        ("x A 0 1 one\nx A zero 1 two", "line 2: not readable as CTM"),
        ("1\n00:00:01,000 --> 00:00:02,000\nHello", "subtitles"),
        ('```json\n{"words": []}\n```', "its first line is not part of the JSON"),
        ("file channel start duration word\rx A 0 1 one", "its first line is not part of the JSON or CTM"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_named_with_its_cause(tmp_path, text, message):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(InputError, match=f"bad.json.*{message}"):
        list(read_transcripts(tmp_path / "bad.json"))
