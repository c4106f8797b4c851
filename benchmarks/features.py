"""Each of cslt's features, as it is asked for from Python, on the command line and over HTTP."""

import json
from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import NamedTuple


class Feature(NamedTuple):
    inputs: str  # the kind that it takes
    peer: str
    load: Callable  # gives a function of a list of files' contents
    command: Callable  # gives the arguments for a list of paths
    request: Callable  # gives a route and httpx's options for one file's contents


def translating(name):
    from cslt import Pipeline
    from detectors import Conversation, Detector

    conversation = Conversation(Pipeline(), Detector.load(name))

    def translate(sounds):
        if len(sounds) == 1:
            return conversation.hear(BytesIO(sounds[0]))
        return [reply for stream in conversation.stream_many(map(BytesIO, sounds)) for reply in stream]

    return translate


def flagging():
    from detectors import Detector

    detector = Detector.load("general")
    return lambda files: list(
        detector.flag_many(json.loads(line)["words"] for data in files for line in data.splitlines())
    )


def on_lines(method):
    from simulators import Simulator

    work = getattr(Simulator.load(), method)
    return lambda files: [work(line) for data in files for line in data.decode().splitlines()]


def translate_request(sound):
    return "/v1/translate", {"files": {"file": sound}}


FEATURES = {
    "translate": Feature(
        "clips",
        "translate",
        partial(translating, "default"),
        lambda paths: ["translate", "--json", *paths],
        translate_request,
    ),
    "careful": Feature(
        "clips",
        "translate",
        partial(translating, "careful"),
        lambda paths: ["translate", "--json", "--careful", *paths],
        translate_request,
    ),
    "flag": Feature(
        "transcripts",
        "flag",
        flagging,
        lambda paths: ["flag", "--json", *paths],
        lambda data: ("/v1/flag", {"content": data}),
    ),
    "noise": Feature(
        "corpus",
        "noise",
        partial(on_lines, "noise"),
        lambda paths: ["noise", *paths],
        lambda data: ("/v1/noise", {"json": {"text": data.decode()}}),
    ),
    "simulate": Feature(
        "sentences",
        "simulate",
        partial(on_lines, "hypotheses"),
        lambda paths: ["simulate", "--json", *paths],
        lambda data: ("/v1/simulate", {"json": {"text": data.decode(), "n": 100}}),
    ),
}
