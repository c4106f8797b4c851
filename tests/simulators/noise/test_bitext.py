import csv
import gzip
import json
import os
import signal
from functools import partial

import pytest

from cslt import InputError
from cslt._internal.cluster import ray_map
from simulators.noise.bitext import Files, noise_corpus
from simulators.noise.lines import Noise

ODD = ["", "   ", "これは文です", "one\u2028two three", "a lone\rreturn here", "ends with a return\r"]


def read(path):
    return (gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes()).decode().split("\n")[:-1]


def write(path, lines):
    path.write_bytes(
        (gzip.compress if path.suffix == ".gz" else bytes)("".join(f"{line}\n" for line in lines).encode())
    )
    return path


def test_line_n_out_is_line_n_in_for_any_number_of_jobs(cslt, simulator, sentences, tmp_path):
    source = [*ODD, *sentences * 6, *ODD]  # several blocks
    target = [f" Zeile\u2028{number}\r" for number in range(len(source))]
    write(tmp_path / "train.en", source), write(tmp_path / "train.de.gz", target)
    for jobs in (1, 3):
        options = ["--out", f"noisy{jobs}", "--jobs", jobs, "--copies", 2, "--keep-clean", "--seed", 7, "--wer", 0.2]
        result = cslt("noise", "train.en", "train.de.gz", *options, cwd=tmp_path)
        assert result.stderr.startswith(f"cslt: wrote {3 * len(source):,} lines; word error rate ")
    assert float(result.stderr.split("rate ")[1].split("%")[0]) == pytest.approx(20, abs=0.7)
    for suffix in ("en", "de.gz"):
        assert (tmp_path / f"noisy1.{suffix}").read_bytes() == (tmp_path / f"noisy3.{suffix}").read_bytes()
    assert read(tmp_path / "noisy1.de.gz") == target * 3

    def noisy(line, text, epoch):
        return simulator.noise(text.removesuffix("\r"), 0.2, seed=7, line=line, epoch=epoch) + "\r" * text.endswith(
            "\r"
        )

    assert read(tmp_path / "noisy1.en") == source + [
        noisy(*row, epoch) for epoch in (0, 1) for row in enumerate(source)
    ]


def test_as_a_filter_it_keeps_the_target_and_moves_the_alignments(cslt, sentences, tmp_path):
    texts = sentences[::10]
    rows = "".join(f"{text}\t2-1\t{' '.join(f'{n}-{n}' for n in range(len(text.split())))}\n" for text in texts)
    result = cslt("noise", "-", "--wer", 0.3, "--copies", 2, "--edits", tmp_path / "edits.jsonl", input=rows)
    edits = {(row["copy"], row["line"]): row["edits"] for row in map(json.loads, read(tmp_path / "edits.jsonl"))}
    assert len(result.stdout.splitlines()) == 2 * len(texts) > len(edits) > len(texts)
    for number, row in enumerate(result.stdout.splitlines()):
        (noisy, target, links), (copy, line) = row.split("\t"), divmod(number, len(texts))
        expected = texts[line].split()
        for edit in edits.get((copy + 1, line + 1), ()):
            assert expected[edit["word"]] == edit["said"]
            expected[edit["word"]] = edit["heard"]
        linked = [[] for _ in expected]
        for source, origin in (map(int, link.split("-")) for link in links.split()):
            linked[origin].append(noisy.split()[source].strip(".,?"))
        assert (target, linked) == ("2-1", [[word.strip(".,?") for word in each.split()] for each in expected])


def test_a_header_names_the_english_column_and_is_written_once(simulator, sentences, tmp_path):
    table = write(tmp_path / "a.tsv", ["\ufeffDE\tEN\r", *(f"Der Satz\t{text}\r" for text in sentences[:50])])
    noise_corpus(Files(table, None, tmp_path / "b"), simulator, Noise(0.3), [0, 1])
    expected = [
        f"Der Satz\t{simulator.noise(t, 0.3, line=n, epoch=e)}\r" for e in (0, 1) for n, t in enumerate(sentences[:50])
    ]
    assert read(tmp_path / "b.tsv") == ["DE\tEN\r", *expected]


def test_a_mark_and_a_missing_last_newline_change_nothing(simulator, sentences, tmp_path):
    for name, start, end in (("clean", "", "\n"), ("saved", "\ufeff", "")):
        (tmp_path / f"{name}.en").write_bytes((start + "\n".join(sentences[:9]) + end).encode())
        (tmp_path / f"{name}.de").write_bytes((start + "\n".join("abcdefghi") + end).encode())
        files = Files(tmp_path / f"{name}.en", tmp_path / f"{name}.de", tmp_path / f"{name}-out")
        noise_corpus(files, simulator, Noise(0.3), [0, 1])
    assert read(tmp_path / "saved-out.en") == read(tmp_path / "clean-out.en")
    assert read(tmp_path / "saved-out.de") == ["\ufeffa", *"bcdefghi", *"abcdefghi"]


@pytest.mark.parametrize(
    ("source", "target", "prefix", "message"),
    [
        (b"The cat sat.\n" * 21, "a.de", "b", r"a\.en has 21 lines, but .*a\.de has 20"),
        (b"Ich habe in die Stadt gehen wollen.\n" * 20, "a.de", "b", r"a\.en: it is mostly not English"),
        ("はい、これは文です。\n".encode() * 20, "a.de", "b", r"a\.en: it is mostly not English"),
        (b"The wel@@ der sat.\n" * 20, "a.de", "b", r"a\.en: it is already cut into subwords"),
        ("\u2581The \u2581wel der\n".encode() * 20, "a.de", "b", r"a\.en: it is already cut into subwords"),
        (b"The cat sat.\n" * 19 + b"caf\xe9\n", "a.de", "b", r"a\.en, line 20: not UTF-8"),
        (b"The cat sat.\n" * 20, "a.de", "a", r"a\.en: it would overwrite the input"),
        (b"The cat sat.\n" * 20, "other.en", "b", r"b\.en: two outputs would have this name"),
    ],
    ids=range(8),
)
def test_a_refusal_leaves_no_output(simulator, tmp_path, source, target, prefix, message):
    (tmp_path / "a.en").write_bytes(source)
    write(tmp_path / target, ["Satz"] * 20)
    with pytest.raises(InputError, match=message):
        noise_corpus(Files(tmp_path / "a.en", tmp_path / target, tmp_path / prefix), simulator, Noise())
    assert {path.name for path in tmp_path.iterdir()} == {"a.en", target}
    assert (tmp_path / "a.en").read_bytes() == source


def test_ray_gives_the_same_bytes_though_a_worker_is_killed(simulator, sentences, tmp_path):
    source, killed = write(tmp_path / "a.en", sentences * 8), tmp_path / "killed"

    def on_ray(function, blocks):
        def dying_once(block):
            if block.first > len(sentences) * 3 and not killed.exists():
                killed.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return function(block)

        return ray_map("local", dying_once, blocks)

    run = partial(noise_corpus, simulator=simulator, noise=Noise(0.2), epochs=[0, 1])
    assert run(Files(source, None, tmp_path / "ray"), map_blocks=on_ray) == run(Files(source, None, tmp_path / "here"))
    assert killed.exists()
    assert (tmp_path / "ray.en").read_bytes() == (tmp_path / "here.en").read_bytes()


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_spreadsheets_table_gets_the_noise_of_its_english_alone(simulator, sentences, tmp_path, delimiter, quoting):
    rows = [['Nun; "ja", gut', f'"Well," {text}'] for text in sentences[:60]]
    with (tmp_path / "a.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([[], ["DE", "EN"], *rows])
    noise_corpus(Files(tmp_path / "a.csv", None, tmp_path / "noisy"), simulator, Noise(0.3))
    with (tmp_path / "noisy.csv").open(newline="") as file:
        _, header, *noisy = csv.reader(file, delimiter=delimiter, strict=True)
    assert header == ["DE", "EN"]
    assert noisy == [[german, simulator.noise(text, 0.3, line=line)] for line, (german, text) in enumerate(rows)]


@pytest.mark.parametrize(
    ("text", "message"),
    [("Yes, please,Ja\n", "a.csv: a CSV needs a header"), ("en,de\nYes, please,Ja\n", "a.csv, line 2: 3 cells")],
)
def test_an_ambiguous_csv_is_refused(simulator, tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        noise_corpus(Files(tmp_path / "a.csv", None, tmp_path / "noisy"), simulator, Noise())
