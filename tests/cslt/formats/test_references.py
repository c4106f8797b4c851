import pytest

from cslt import InputError
from cslt.formats.corpora import Recording, lists_recordings, read_recordings
from cslt.formats.references import read_with_references
from cslt.values import Excerpt


def write(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)


def test_an_stm_gives_each_word_to_its_line(tmp_path):
    ctm = "x A 0.1 0.3 good\nx A 0.9 0.3 mourning\nx A 5 1 unwritten\nx A 10.2 0.3 yes\nx A 20 1 noise"
    stm = ";; a call\nx 1 ann 0 1 <o,f0> good morning\nx 1 bob 10 11 { yes / yeah }\n"
    stm += "x 1 bob 20 21 IGNORE_TIME_SEGMENT_IN_SCORING"
    write(tmp_path, {"a.ctm": ctm, "a.stm": stm})
    found = [(t.speaker, t.reference, [w.text for w in t.words]) for t in read_with_references([tmp_path / "a.ctm"])]
    assert found == [("ann", "<o,f0> good morning", ["good", "mourning"]), ("bob", "{ yes ", ["yes"])]


def test_a_vendors_file_takes_the_text_beside_it(tmp_path):
    write(tmp_path, {"a.json": '{"text": "good mourning"}', "a.txt": "Good\nmorning."})
    assert [each.reference for each in read_with_references([tmp_path])] == ["Good morning."]
    write(tmp_path, {"b.json": '{"text": "yes"}'})
    with pytest.raises(InputError, match=r"b\.json: .*b\.txt"):
        list(read_with_references([tmp_path]))


def test_a_kaldi_folder(tmp_path):
    write(tmp_path, {"wav.scp": "r my call.wav", "segments": "u r 1.5 4", "text": "u good day", "utt2spk": "u ann"})
    assert lists_recordings(tmp_path)
    excerpt = Excerpt(tmp_path / "my call.wav", 1.5, 2.5)
    assert list(read_recordings(tmp_path)) == [Recording("u", excerpt, "good day", "ann")]


def test_a_command_in_wav_scp_is_refused(tmp_path):
    write(tmp_path, {"wav.scp": f"u touch {tmp_path}/ran | ", "text": "u good day"})
    with pytest.raises(InputError, match=r"wav\.scp, line 1: a command"):
        list(read_recordings(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_a_common_voice_table(tmp_path):
    write(tmp_path, {"train.tsv": 'client_id\tpath\tsentence\tage\nann\ta.mp3\t"Good day," he said.\t'})
    expected = Recording("a", tmp_path / "clips/a.mp3", '"Good day," he said.', "ann")
    assert list(read_recordings(tmp_path / "train.tsv")) == [expected]
