"""Ctrl-C, a kill, a closed pipe and a full disk, against the real command."""

import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from functools import partial
from time import sleep

import pytest

TEXTS = ["The house is old.", "We need water.", "Good morning.", "The train is late."] * 2


def start(*arguments, **options):
    """In a group of its own, as a terminal would have it. A shell's background job inherits an ignored SIGINT."""
    return subprocess.Popen(
        [sys.executable, "-m", "cslt", *map(str, arguments)],
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_until(is_ready, process):
    while not is_ready():
        assert process.poll() is None, process.stderr.read()
        sleep(0.01)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
def inputs(root, tmp_path):
    """A folder with enough work to be caught in the middle of."""
    (folder := tmp_path / "in").mkdir()
    for name in ("train.en", "train.de"):
        (folder / name).write_bytes((root / "examples" / name).read_bytes() * 40_000)
    line = json.dumps(json.loads((root / "examples/deploy/utterance.json").read_bytes()))
    (folder / "calls.jsonl").write_text(f"{line}\n" * 40_000)
    (folder / "clips.jsonl").write_text('{"audio_filepath": "question.wav"}\n' * 50)
    for name in ("question.wav", "pairs.tsv"):
        shutil.copy(root / "examples" / name, folder)
    (tmp_path / "out").mkdir()
    return folder


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(
    "command", ["noise train.en train.de --jobs 2 --out ../out/a", "flag calls.jsonl --out ../out/a.en --format json"]
)
def test_an_interruption_keeps_the_old_file_and_leaves_no_draft(inputs, command, stop):
    (old := inputs.parent / "out/a.en").write_text("old")
    with start(*command.split(), cwd=inputs) as process:
        wait_until(lambda: any(draft.stat().st_size > 300_000 for draft in old.parent.glob(".*.en")), process)
        os.killpg(process.pid, stop)
        _, complaints = process.communicate(timeout=60)
    assert (process.returncode, complaints.strip()) == (128 + stop, "")
    assert (names(old.parent), old.read_text()) == (["a.en"], "old")


@pytest.mark.parametrize(
    "command",
    [
        "noise train.en",
        "simulate train.en",
        "flag calls.jsonl",
        "flag calls.jsonl --json",
        "translate --manifest clips.jsonl",
    ],
)
def test_a_closed_pipe_ends_the_work_quietly(inputs, command):
    with start(*command.split(), cwd=inputs) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait(timeout=60)) == ("", 1)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("noise train.en train.de --out ../out/a", "out/a."),
        ("flag calls.jsonl --out ../out/a.jsonl", "a.jsonl"),
        ("export --out ../out/a.onnx", "a.onnx"),
        ("fit-simulator pairs.tsv --out ../out/a.sim", "a.sim"),
        ("boundaries question.wav --text have --out ../out/a.TextGrid", "a.TextGrid"),
    ],
)
def test_a_full_disk_is_named_and_leaves_nothing(cslt, simulator_is_compiled, inputs, command, name):
    """A limit on the size of files fails a write just where a full disk would."""
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (99, 99))
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}  # or Python would keep cut-off bytecode
    result = cslt(*command.split(), cwd=inputs, preexec_fn=limit, env=environment)
    [line] = result.stderr.splitlines()
    assert name in line
    assert "cannot write here" in line
    assert (result.returncode, names(inputs.parent / "out")) == (1, [])


@pytest.fixture(scope="module")
def simulator_is_compiled(cslt):
    """Or numba's own cache would be the first to find the disk full."""
    assert cslt("simulate", "the weld").returncode == 0


@pytest.mark.parametrize("command", ["noise train.en", "flag calls.jsonl", "translate question.wav --json"])
def test_a_full_disk_behind_standard_output_gets_one_line(inputs, command):
    with open("/dev/full", "w") as full, start(*command.split(), cwd=inputs, stdout=full) as process:
        assert process.stderr.read() == "cslt: cannot write the output: No space left on device\n"
    assert process.returncode == 1


def test_a_manifest_resumes_after_a_kill_and_after_a_bad_recording(cslt, say, save_audio, tmp_path):
    files = [save_audio(tmp_path / f"{number}.wav", say(text)) for number, text in enumerate(TEXTS)]
    (tmp_path / "m.jsonl").write_text("\n".join(json.dumps({"audio_filepath": file.name}) for file in files))
    command, out = (
        ["translate", "--manifest", tmp_path / "m.jsonl", "--out", tmp_path / "r.jsonl"],
        tmp_path / "r.jsonl",
    )

    def is_under_way():
        address = f"file:{out}.unfinished?mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as store:
            return store.execute("SELECT count(*) FROM results").fetchone()[0] >= 2

    with start(*command) as process:
        wait_until(is_under_way, process)
        process.kill()
    assert not out.exists()

    # The first cannot be read now, and seems untouched: only what was kept can stand for it. The second has changed.
    before = files[0].stat()
    files[0].write_bytes(bytes(before.st_size))
    os.utime(files[0], ns=(before.st_atime_ns, before.st_mtime_ns))
    save_audio(files[1], say("Close the door."))
    files[-1].rename(tmp_path / "away")
    result = cslt(*command)
    assert (result.returncode, out.exists()) == (1, False)
    assert "1 of 8 recordings could not be read" in result.stderr

    (tmp_path / "away").rename(files[-1])
    assert cslt(*command).returncode == 0
    records = list(map(json.loads, out.read_bytes().splitlines()))
    assert [each["text"] for each in records] == [TEXTS[0], "Close the door.", *TEXTS[2:]]
    assert [each["id"] for each in records] == [file.stem for file in files]
    assert [name for name in names(tmp_path) if "r." in name] == ["r.jsonl"]


def test_kept_work_is_not_used_for_other_settings(cslt, root, tmp_path):
    (tmp_path / "late.wav").touch()
    command = ["translate", root / "examples/question.wav", "late.wav", "--out", "r.jsonl"]
    assert cslt(*command, cwd=tmp_path).returncode == 1
    shutil.copy(root / "examples/question.wav", tmp_path / "late.wav")
    assert cslt(*command, "--to", "fr", cwd=tmp_path).returncode == 0
    first, second = map(json.loads, (tmp_path / "r.jsonl").read_bytes().splitlines())
    assert first["translation"] == second["translation"]
    assert "vous" in first["translation"]


def test_an_ascii_locale_prints_the_translation(cslt):
    locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert "Tür" in cslt("flag", "-", "--to", "de", input="The door is open.", env=os.environ | locale).stdout


def test_a_missing_gpu_gets_one_line(cslt, root):
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    result = cslt("translate", root / "examples/question.wav", "--device", "cuda", env=hidden)
    assert result.stderr == "cslt: cuda: CTranslate2 finds no NVIDIA GPU with a working driver here\n"


@pytest.mark.parametrize(
    ("command", "name", "usual"), [("flag", "calls.jsonl", 4_000), ("noise --jobs 1", "train.en", 30_000)]
)
def test_ten_times_the_input_takes_little_more_memory(inputs, command, name, usual):
    # A child's peak starts from its parent's, so a small process stands between this one and the command.
    measure = "import resource, subprocess as s, sys; s.run(sys.argv[1:], stdout=s.DEVNULL, check=True, timeout=120)"
    measure += "; print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    lines = (inputs / name).read_text().splitlines(keepends=True)

    def peak(count):
        (inputs / "part").write_text("".join(lines[:count]))
        words = [sys.executable, "-m", "cslt", *command.split(), "part", *["--json"] * (command == "flag")]
        return int(subprocess.check_output([sys.executable, "-c", measure, *words], cwd=inputs))

    assert peak(10 * usual) < 1.4 * peak(usual)


def test_finished_recordings_are_let_go(save_audio, tmp_path):
    """Each leaves PyAV's resampler, with its buffers and threads, in a cycle that only the garbage collector ends."""
    line = json.dumps({"audio_filepath": str(save_audio(tmp_path / "quiet.wav", [0.0] * 800))})
    (tmp_path / "m.jsonl").write_text(f"{line}\n" * 200)
    count = "gc.unfreeze() or sum(isinstance(each, av.filter.Graph) for each in gc.get_objects())"
    code = f"import atexit, av, gc; from cslt.app.cli import main; atexit.register(lambda: print({count})); main()"
    command = [sys.executable, "-c", code, "translate", "--json", "--manifest", tmp_path / "m.jsonl"]
    *records, held = subprocess.check_output(command).splitlines()
    assert len(records) == 200
    assert int(held) < 100
