import json
import shutil
import subprocess
import sys

import pytest


def test_the_demo_flags_a_real_mishearing_on_both_sides(cslt, root):
    result = cslt("translate", root / "examples/question.wav")
    name, heard, translated, doubtful, question = result.stdout.strip().splitlines()
    assert (result.returncode, result.stderr, name) == (0, "", "question")
    assert heard.count("[") == 1
    assert "tourniquet" not in heard
    assert "have a [" in heard
    assert "[" in translated
    assert "likely misheard" in doubtful
    assert "torn decay" in question


def test_one_unreadable_file_is_named_and_the_rest_are_done(cslt, say, save_audio, tmp_path):
    save_audio(tmp_path / "house.wav", say("The house is old."))
    save_audio(tmp_path / "quiet.wav", [0.0] * 8000)
    (tmp_path / "broken.wav").write_text("not sound")
    rows = [
        {"id": "q1", "audio_filepath": "house.wav"},
        {"audio_filepath": "broken.wav"},
        {"audio_filepath": "quiet.wav"},
    ]
    (tmp_path / "m.jsonl").write_text("\n".join(map(json.dumps, rows)))

    result = cslt("translate", "--manifest", tmp_path / "m.jsonl", "--json", "--false-alarms", 1)
    house, quiet = map(json.loads, result.stdout.splitlines())
    assert result.returncode == 1
    [complaint] = result.stderr.splitlines()
    assert "broken.wav: not audio" in complaint
    assert (house["id"], house["text"], house["translation"]) == ("q1", "The house is old.", "Das Haus ist alt.")
    assert house["words"][0].keys() == {"word", "start", "end", "confidence", "p_error", "flagged"}
    assert [(span["first"], span["last"]) for span in house["spans"]] == [(0, 3)]
    assert all(word["flagged"] for word in house["target_words"])
    assert (quiet["id"], quiet["words"], quiet["translation"]) == ("quiet", [], "")
    assert quiet["question"] == "Please say that again."


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["translate", "--manifest", "none.jsonl"], "none.jsonl: No such file"),
        (["translate", "a.wav", "--detector", "none.onnx"], "none.onnx: No such file"),
        (["translate", "a.wav", "--translator", "nowhere"], "nowhere: neither a model's folder"),
        (["build", "none", ".", "--out", "d.onnx"], "the shipped recipes are"),
        (["build", "detector", ".", "--out", "d.onnx"], "train.jsonl: not found in ."),
        (["build", "detector", ".", "--out", "none/d.onnx"], "none/d.onnx: cannot write here"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(cslt, tmp_path, arguments, message):
    result = cslt(*arguments, cwd=tmp_path)
    [line] = result.stderr.splitlines()
    assert message in line
    assert (result.returncode, result.stdout, list(tmp_path.iterdir())) == (1, "", [])


def imported_by(code):
    program = f"import sys\n{code}\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())


def test_help_imports_no_model_library():
    assert not imported_by("import cslt.app.cli") & {"numpy", "av", "ctranslate2", "onnxruntime"}


def test_the_example_wraps_a_foreign_pair(root):
    heard, translated = subprocess.check_output(
        [sys.executable, root / "examples/own_models.py"], text=True
    ).splitlines()
    assert "wound" in heard
    assert "herida" in translated
    assert heard.count("[") == translated.count("[")


def test_a_manifest_spreads_over_ray_and_an_unreadable_recording_stops_no_other(cslt, root, tmp_path):
    shutil.copy(root / "examples/question.wav", tmp_path)
    rows = [
        {"id": name, "audio_filepath": file}
        for name, file in zip("abc", ["question.wav", "no.wav", "question.wav"], strict=True)
    ]
    (tmp_path / "m.jsonl").write_text("\n".join(map(json.dumps, rows)))
    result = cslt("translate", "--manifest", "m.jsonl", "--json", "--ray", "local", cwd=tmp_path)
    records = list(map(json.loads, result.stdout.splitlines()))
    assert [(record["id"], record["spans"][0]["text"]) for record in records] == [
        ("a", "torn decay"),
        ("c", "torn decay"),
    ]
    assert result.returncode == 1
    assert "no.wav: No such file" in result.stderr
