"""A pipeline and a detector hold their own models and threads, and leave their process as they found it."""

import subprocess
import sys

import pytest

PRELUDE = """
import os, sys, time
from cslt import Pipeline
from detectors import Conversation, Detector

def talk(threads):
    conversation = Conversation(Pipeline(threads=threads), Detector.load(threads=threads))
    conversation.detector.prepare()
    return conversation

def heard(conversation):
    flags = conversation.hear("examples/question.wav").flags
    return flags.text, [span.text for span in flags.spans]

def count_threads():
    return len(os.listdir("/proc/self/task"))
"""


@pytest.fixture
def run(root):
    return lambda code: subprocess.run([sys.executable, "-c", PRELUDE + code], cwd=root, check=True, timeout=600)


def test_a_forked_child_works_with_its_own_objects_or_its_parents_and_then_exits(run):
    """With four cores, each of CTranslate2's workers has an OpenMP pool, which is the harder case."""
    run("""
import signal
conversation = talk(4)
expected = heard(conversation)
if not os.fork():
    signal.alarm(300)
    assert heard(conversation) == expected
    conversation = talk(4)
    assert heard(conversation) == expected
    sys.exit()
assert os.wait()[1] == 0
assert heard(conversation) == expected
""")


def test_models_and_threads_go_with_their_owners(run):
    run("""
import gc
from detectors.alternatives import AlternativeSearch
from detectors.evidence.analysis import Step
from detectors.model import Model

def held():
    return [each for each in gc.get_objects() if isinstance(each, (Step, Model, AlternativeSearch))]

heard(talk(2))  # libraries start some threads of their own, once
gc.collect()
time.sleep(0.5)
before = count_threads()
heard(conversation := talk(2))
assert held() and count_threads() > before
del conversation
gc.collect()
assert any(time.sleep(0.1) or (count_threads() <= before and not held()) for _ in range(100))
""")


def test_one_thread_starts_no_other_in_python(run):
    run("""
import threading
conversation = talk(1)
threading.Thread.start = None
assert heard(conversation)[1]
assert all(list(stream) for stream in conversation.stream_many(["examples/question.wav"] * 2))
""")


def test_onnxruntime_keeps_no_telemetry_and_the_environment_is_left_as_it_was(run, tmp_path):
    run(f"""
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
os.environ["XDG_CACHE_HOME"] = os.environ["HOME"] = "{tmp_path}"
before = dict(os.environ)
assert list(Detector.load("general").flag_many([["the", "weld"]]))
assert os.environ == before
""")
    assert list(tmp_path.rglob("*onnxruntime*")) == []
