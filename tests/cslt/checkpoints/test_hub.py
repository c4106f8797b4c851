"""First runs against a hub on this machine, which serves a small real model and can break off."""

import json
import os
import shutil
import signal
import subprocess
import sys
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from urllib.parse import urlparse

import pytest

NAME, COMMIT = "tests/en-ar", "1" * 40


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.answer()

    def do_GET(self):
        body = self.answer()
        if self.path.endswith(".bin") and self.server.stalls:
            self.wfile.write(body[: len(body) // 2])
            self.server.has_stalled.set()
            self.server.is_closing.wait()
        else:
            self.wfile.write(body)

    def answer(self):
        files, path = self.server.files, urlparse(self.path).path
        listing = [
            {"type": "file", "path": name, "size": len(data), "oid": sha1(data).hexdigest()}
            for name, data in files.items()
        ]
        about = {"id": NAME, "sha": COMMIT, "siblings": [{"rfilename": name} for name in files]}
        body = files.get(path.rpartition("/")[2]) or json.dumps(listing if "/tree/" in path else about).encode()
        self.send_response(200 if NAME in path else 404)
        for header in {"Content-Length": len(body), "ETag": sha1(body).hexdigest(), "X-Repo-Commit": COMMIT}.items():
            self.send_header(*header)
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(marian):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files = {path.name: path.read_bytes() for path in marian[0].iterdir()}
        server.stalls, server.has_stalled, server.is_closing = False, Event(), Event()
        Thread(target=server.serve_forever).start()
        yield server
        server.is_closing.set()
        server.shutdown()


@pytest.fixture
def start(hub, tmp_path):
    (tmp_path / "said.txt").write_text("The house is old.")
    environment = os.environ | {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "CSLT_CACHE": str(tmp_path / "cache"),
        "NO_PROXY": "127.0.0.1",
    }

    def start(name=NAME):
        options = ["--detector", "general", "--to", "ar", "--translator", name]
        return subprocess.Popen(
            [sys.executable, "-m", "cslt", "flag", tmp_path / "said.txt", *options],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            env=environment,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    return start


def assert_translates(process):
    output, complaints = process.communicate(timeout=120)
    assert (process.returncode, complaints) == (0, "")
    assert "البيت" in output


def test_two_first_runs_at_once_leave_one_model_which_then_needs_no_hub(hub, start, tmp_path):
    (tmp_path / "cache/models/.other.0123abcd.partial").mkdir(parents=True)  # as a killed conversion leaves
    for process in [start(), start()]:
        assert_translates(process)
    assert [path.name.rpartition("-")[0] for path in (tmp_path / "cache/models").iterdir()] == ["tests--en-ar"]
    hub.files = {}
    assert_translates(start())


def test_a_model_is_converted_again_without_a_network(hub, start, tmp_path):
    """As after an upgrade that changes the converter."""
    assert_translates(start())
    shutil.rmtree(tmp_path / "cache/models")
    hub.shutdown()
    hub.socket.close()
    assert_translates(start())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_download_spoils_nothing(hub, start, tmp_path, stop):
    hub.stalls = True
    process = start()
    assert hub.has_stalled.wait(timeout=120)
    process.send_signal(stop)
    assert process.communicate(timeout=30)[1].strip() == ""
    assert not list((tmp_path / "cache/models").iterdir())
    hub.stalls = False
    assert_translates(start())


def test_without_a_network_a_missing_model_gets_one_line(hub, start):
    hub.shutdown()
    hub.socket.close()
    [line] = start().communicate()[1].splitlines()
    assert f"{NAME}: it is not on this machine yet, and Hugging Face cannot be reached" in line


def test_a_name_that_the_hub_lacks_gets_one_line(start):
    [line] = start("tests/none").communicate()[1].splitlines()
    assert "tests/none: Hugging Face has no such model" in line


def test_a_damaged_cache_says_what_to_delete(start, tmp_path):
    assert_translates(start())
    [folder] = (tmp_path / "cache/models").iterdir()
    os.truncate(folder / "model.bin", 1000)
    [line] = start().communicate()[1].splitlines()
    assert f"delete {folder} to convert it again" in line
