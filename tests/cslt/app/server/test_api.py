import json
import re
import shlex
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from time import sleep

import httpx
import numpy as np
import openai
import pytest

from cslt._internal.executor import Cores
from detectors import Conversation, Detector
from simulators import Simulator


@pytest.fixture(scope="module")
def client(server):
    with httpx.Client(base_url=server, timeout=120, trust_env=False) as client:
        yield client


@pytest.fixture(scope="module")
def clip(root):
    return (root / "examples/question.wav").read_bytes()


def test_a_turn_and_its_answer_are_those_of_the_python_call(client, clip, pipeline, detector, root):
    conversation = Conversation(pipeline, detector)
    asked = client.post("/v1/translate", files={"file": clip}).json()
    assert asked.items() >= conversation.hear(root / "examples/question.wav").to_record().items()
    answered = client.post("/v1/answer", data={"state": asked["state"], "choice": 0}, files={"file": clip}).json()
    assert answered.items() >= conversation.answer(choice=0).to_record().items()

    without_sound = client.post("/v1/answer", data={"state": asked["state"], "text": "tourniquet"}).json()
    assert without_sound["text"] == "Do you have a tourniquet for the wound?"
    assert client.post("/v1/answer", data={"state": "x" + asked["state"], "choice": 0}).status_code == 422


def test_clients_at_once_each_get_their_own_answer(client, say, save_audio, tmp_path):
    texts = ["The house is old.", "We need water.", "Good morning.", "The train is late."]
    files = [
        save_audio(tmp_path / f"{n}.webm", say(text), "libopus", 48_000).read_bytes() for n, text in enumerate(texts)
    ]
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda file: client.post("/v1/translate", files={"file": file}).json()["text"], files * 2)
    assert list(answers) == texts * 2


def test_openais_client_gets_p_error_on_each_word(server, clip):
    theirs = openai.OpenAI(base_url=f"{server}/v1", api_key="none", http_client=httpx.Client(trust_env=False))
    create = theirs.audio.transcriptions.create
    result = create(
        file=("a.wav", clip), model="whisper-1", response_format="verbose_json", timestamp_granularities=["word"]
    )
    assert max(result.words, key=lambda word: word.p_error).word in ("torn", "decay")
    assert create(file=("a.wav", clip), model="whisper-1", response_format="text").strip() == result.text
    with pytest.raises(openai.UnprocessableEntityError, match="the recording: not audio"):
        create(file=("a.wav", b"not sound"), model="whisper-1")


def test_flag_and_noise_are_those_of_the_python_calls(client, root):
    body = (root / "examples/deploy/utterance.json").read_bytes()
    expected = Detector.load("general").flag(json.loads(body)["words"]).to_record()
    assert client.post("/v1/flag?alternatives=true", content=body).json() == [{"id": "wire", **expected}]
    text = "The weld is cracked near the valve."
    noisy = client.post("/v1/noise", json={"text": text, "wer": 0.5, "seed": 3}).json()["text"]
    assert noisy == Simulator.load().noise(text, 0.5, seed=3) != text
    assert {"/v1/answer", "/v1/flag", "/health"} <= client.get("/openapi.json").json()["paths"].keys()


@pytest.mark.parametrize(
    ("route", "request_", "status", "message"),
    [
        ("translate", {"headers": {"Host": "elsewhere.example"}}, 403, "only as localhost"),
        ("translate", {"headers": {"Origin": "https://elsewhere.example"}}, 403, "other sites"),
        ("translate", {"headers": {"Origin": "null"}}, 403, "other sites"),
        ("translate", {}, 422, "file: Field required"),
        ("translate", {"data": {"file": "examples/question.wav"}}, 422, "file: "),
        ("translate", {"files": {"file": b"x"}, "data": {"to": "it"}}, 422, "into de, fr"),
        ("translate", {"content": bytes(25_000_001)}, 413, "25,000,000 bytes"),
        ("flag", {"content": b"\xff"}, 422, "line 1: not UTF-8"),
        ("flag", {"content": b"a " * 200_001}, 413, "200,000 words"),
        ("noise", {"json": {"text": "a", "simulator": "mine"}}, 422, "simulator: Extra"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_says_why(client, route, request_, status, message):
    response = client.post(f"/v1/{route}", **request_)
    assert (response.status_code, message in response.json()["error"]["message"]) == (status, True)


def test_a_playlist_opens_nothing_and_long_sound_is_refused(client, say, save_audio, tmp_path):
    private = save_audio(tmp_path / "private.mp3", say("The house is old."), "libmp3lame")
    for name, playlist in {
        "a.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{private}\n#EXT-X-ENDLIST\n",
        "a.ffconcat": f"ffconcat version 1.0\nfile {private}\n",
    }.items():
        assert client.post("/v1/translate", files={"file": (name, playlist.encode())}).status_code == 422
    long = save_audio(tmp_path / "long.flac", np.zeros(16_000 * 302), "flac").read_bytes()
    assert client.post("/v1/translate", files={"file": long}).status_code == 413


def test_another_address_needs_a_token(cslt):
    result = cslt("serve", "--host", "0.0.0.0", timeout=60)
    assert (result.returncode, "set CSLT_TOKEN" in result.stderr) == (1, True)


def test_a_full_queue_answers_503_until_its_clients_hang_up(strict_server):
    def status(token="sixteen-letters!"):
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.post(f"{strict_server}/v1/flag", content="a", headers=headers, trust_env=False).status_code

    def comes_to(expected):
        return any(sleep(0.1) or status() == expected for _ in range(100))

    assert (status("wrong"), status()) == (401, 200)
    with ExitStack() as stack:
        for _ in range(Cores.of().workers):
            stalled = stack.enter_context(socket.create_connection(("127.0.0.1", httpx.URL(strict_server).port)))
            head = "POST /v1/flag HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer sixteen-letters!\r\n"
            stalled.sendall(f"{head}Content-Length: 9\r\n\r\n".encode())
        assert comes_to(503)
        assert httpx.get(f"{strict_server}/health", trust_env=False).status_code == 200
    assert comes_to(200)


def test_the_manuals_requests_are_answered(server, root, program):
    requests = re.findall(r"(?m)^curl .*", (root / "docs/serving.md").read_text("utf-8"))
    assert requests
    for request in requests:
        command = [program("curl"), *shlex.split(request.replace("localhost:8000", server))[1:]]
        assert b'"p_error"' in subprocess.check_output([*command, "--silent", "--fail", "--noproxy", "*"], cwd=root)
