import os
import shutil
import subprocess
import sys
from functools import cache
from itertools import product
from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from cslt import Pipeline
from cslt.audio.reading import read_samples
from cslt.audio.synthesis import Voice
from detectors import Detector

SUBJECTS = [
    "The welder",
    "My sister",
    "A young doctor",
    "Our neighbour",
    "Nobody here",
    "The old captain",
    "Tom",
    "She",
]
VERBS = ["found", "wanted to repair", "could not lift", "has painted", "will sell", "asked about", "forgot"]
OBJECTS = ["the copper pipe", "a wooden boat", "those green boxes", "his second car", "the flange", "two small lamps"]
ENDINGS = ["yesterday.", "in the morning.", "before we left.", "at the harbour, I think.", "again?"]
PACKAGES = {"node": "nodejs"}  # Debian's, where one is not named after its program

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
os.environ["RAY_worker_niceness"] = "0"  # noqa: SIM112  (or its workers would crawl beside the other tests)


def pytest_collection_modifyitems(items):
    """The slowest files start first, so that no worker is left to finish alone."""
    items.sort(key=lambda item: item.path.name not in ("test_install.py", "test_docs.py"))


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def missing():
    """Skip the test, saying what it lacks and the command that installs it. In CI, fail it instead."""

    def stop(what, command):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is missing; install it with: {command}")

    return stop


@pytest.fixture(scope="session")
def debian(missing):
    """A file from one of the Debian packages that .ci/run installs."""

    def find(package, path):
        if not Path(path).exists():
            missing(path, f"sudo apt-get install {package}")
        return Path(path)

    return find


@pytest.fixture(scope="session")
def program(debian):
    return lambda name: shutil.which(name) or debian(PACKAGES.get(name, name), f"/usr/bin/{name}")


@pytest.fixture
def open_page(program):
    """In a real Chromium, started with these flags. A script's error or a dialogue fails the test."""
    faults = []

    def open_page(*flags, **options):
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=["--disable-quic", *flags])
        page = browser.new_page(**options)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialogue: (faults.append(dialogue), dialogue.dismiss()))
        return page

    with sync_playwright() as playwright:
        yield open_page
    assert not faults


@pytest.fixture(scope="session")
def pipeline():
    return Pipeline(to="de")


@pytest.fixture(scope="session")
def detector():
    return Detector.load()


@pytest.fixture(scope="session")
def say():
    """Text as 16 kHz samples."""
    load = cache(Voice)

    @cache
    def say(text, reads=None, voice="en_US-ljspeech-medium"):
        return read_samples(load(voice, reads).say(text))

    return say


@pytest.fixture(scope="session")
def sentences():
    return list(map(" ".join, product(SUBJECTS, VERBS, OBJECTS, ENDINGS)))


@pytest.fixture(scope="session")
def save_audio():
    """Encode 16 kHz samples, one row to a channel, in whatever container the path's suffix names."""

    def save(path, samples, codec="pcm_s16le", rate=16_000, layout="mono"):
        interleaved = np.atleast_2d(samples).T.reshape(1, -1).astype(np.float32)
        frame = av.AudioFrame.from_ndarray(interleaved, format="flt", layout=layout)
        frame.sample_rate = 16_000
        with av.open(str(path), "w") as container:
            stream = container.add_stream(codec, rate=rate, layout=layout)
            container.mux([*stream.encode(frame), *stream.encode(None)])
        return path

    return save


@pytest.fixture(scope="session")
def cslt():
    def run(*arguments, **options):
        command = [sys.executable, "-m", "cslt", *map(str, arguments)]
        return subprocess.run(command, **({"capture_output": True, "encoding": "utf-8"} | options), check=False)

    return run
