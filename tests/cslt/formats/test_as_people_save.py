"""Every reader, against every way in which an editor or a spreadsheet saves the same text."""

import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cslt import InputError
from cslt.formats import text as text_format
from cslt.formats.corpora import read_manifest, read_recordings
from cslt.formats.references import read_with_references
from cslt.formats.tables import Layout, read_list, read_pairs
from cslt.formats.transcripts import read_transcripts
from cslt.training.recipes import Recipe

ROWS = [["reference", "hypothesis"], ['"Go," he said; café', "go he sad"], ["Yes", "yes, yes"]]
CTM = "a 1 0.1 0.2 café 0.9\na 1 0.4 0.2 now 0.5\n"


def words(transcripts):
    return [(" ".join(word.text for word in each.words), each.reference) for each in transcripts]


def with_ctm(stm):
    (stm.parent / "a.ctm").write_text(CTM, "utf-8")
    return words(read_with_references([stm.parent / "a.ctm", stm]))


def texts(recordings):
    return [(each.file.name, each.text) for each in recordings]


HEARD = [("café now", None)]
READERS = {  # by suffix: a clean file, its reader, and what it holds
    ".tsv": ("ref\thyp\ncafé\tcoffee\n", lambda path: list(read_pairs([path])), [("café", "coffee")]),
    ".csv": ("client_id,path,sentence\n1,a é.mp3,café\n", lambda p: texts(read_recordings(p)), [("a é.mp3", "café")]),
    ".jsonl": ('{"audio_filepath": "é", "text": "a"}\n' * 2, lambda p: texts(read_manifest(p)), [("é", "a")] * 2),
    ".ndjson": ('{"Text": "café", "Pred_Text": "a"}\n' * 2, lambda p: list(read_pairs([p])), [("café", "a")] * 2),
    ".json": (
        json.dumps({"words": ["café", "now"]}, indent=1, ensure_ascii=False) + "\n",
        lambda p: words(read_transcripts(p)),
        HEARD,
    ),
    ".ctm": (CTM, lambda path: words(read_transcripts(path)), HEARD),
    ".txt": ("café\nnow\n", lambda path: words(read_transcripts(path)), HEARD),
    ".stm": ("a 1 x 0 0.3 café\na 1 x 0.3 1 no\n", with_ctm, [("café", "café"), ("now", "no")]),
    ".terms": ("café\nNew York\n", read_list, ["café", "New York"]),
}
WAYS = {
    "clean": str.encode,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "blank rows": lambda text: ("\n" + text.replace("\n", "\n \n\n")).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("suffix", READERS)
def test_the_way_of_saving_changes_nothing(tmp_path, suffix, way):
    text, read, expected = READERS[suffix]
    (path := tmp_path / f"my résumé{suffix.upper()}{'.gz' * (way == 'gzip')}").write_bytes(WAYS[way](text))
    assert read(path) == expected


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("suffix", READERS)
def test_another_encoding_is_refused_at_its_line(tmp_path, suffix, encoding):
    text, read, _ = READERS[suffix]
    (path := tmp_path / f"old{suffix}").write_bytes(text.encode(encoding))
    line = 1 + text[: text.index("é")].count("\n") if encoding == "cp1252" else 1
    with pytest.raises(InputError, match=f"old{suffix}, line {line}: not UTF-8"):
        read(path)


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
def test_a_table_in_any_dialect_case_and_order(tmp_path, suffix, delimiter, quoting):
    header, *rows = (row[::-1] for row in ROWS)
    with (path := tmp_path / f"a{suffix}").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([map(str.upper, header), ["", ""], *rows])
    assert list(map(list, read_pairs([path]))) == ROWS[1:]


@given(
    st.lists(st.text(alphabet='ab é,;"', min_size=1).map("x{}".format), min_size=2, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_a_layout_reads_and_writes_what_the_csv_module_does(cells, delimiter, quoting):
    csv.writer(file := io.StringIO(), delimiter=delimiter, quoting=quoting).writerows([["en", "de"], cells])
    header, line = file.getvalue().splitlines()
    layout = Layout.of(header, ".csv")
    assert layout.split(line) == cells
    assert next(csv.reader([layout.join(cells[::-1], like=line)], delimiter=delimiter)) == cells[::-1]


def test_a_manifest_in_one_indented_list_with_numbers_as_text(tmp_path):
    (tmp_path / "m.json").write_text(json.dumps([{"audio_filepath": "a", "offset": "1.5"}] * 2, indent=2))
    assert [each.audio.start for each in read_manifest(tmp_path / "m.json")] == [1.5, 1.5]


def test_a_glossary_from_a_spreadsheet(tmp_path):
    (tmp_path / "a.csv").write_text('"Smith, Jones";a firm\r\n;\r\nZantor;\r\n', "utf-8-sig")
    assert read_list(tmp_path / "a.csv") == ["Smith, Jones", "Zantor"]


def test_a_recipe_from_notepad(tmp_path):
    (tmp_path / "my é.toml").write_bytes(b'\xef\xbb\xbfmakes = "g2p"\r\n\r\nunits = 8')
    assert Recipe.read(tmp_path / "my é.toml").fields == {"units": 8}


def test_an_endless_line_is_refused_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(text_format, "LONGEST_LINE", 100)
    (tmp_path / "a.txt").write_text("short\n" + "x" * 1000)
    with pytest.raises(InputError, match=r"a\.txt, line 2: it is over the limit of 100 bytes"):
        list(read_transcripts(tmp_path / "a.txt"))
