import io
import wave

import av
import numpy as np
import pytest

from cslt import InputError
from cslt.audio.reading import BLOCK, read_blocks, read_samples
from cslt.values import Excerpt


def tone(seconds=2.0, rate=16_000):
    return (0.5 * np.sin(2 * np.pi * 440 * np.arange(int(seconds * rate)) / rate)).astype(np.float32)


def assert_is_the_tone(samples, seconds=2.0, amplitude=0.5):
    assert samples.dtype == np.float32
    assert len(samples) / 16_000 == pytest.approx(seconds, abs=0.15)
    assert np.abs(np.fft.rfft(samples)).argmax() * 16_000 / len(samples) == pytest.approx(440, abs=2)
    assert samples[4000:-4000].std() * np.sqrt(2) == pytest.approx(amplitude, rel=0.1)


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("a.wav", "pcm_mulaw", 8000),
        ("a.wav", "pcm_s24le", 96_000),
        ("a.wav", "pcm_f32le", 22_050),
        ("a.mp3", "mp3", 44_100),
        ("a.m4a", "aac", 44_100),
        ("a.webm", "libopus", 48_000),
        ("café: take 2.flac", "flac", 11_025),
    ],
)
def test_every_format_gives_the_same_sound(tmp_path, save_audio, name, codec, rate):
    path = save_audio(tmp_path / name, tone(), codec, rate)
    assert_is_the_tone(read_samples(path))
    assert_is_the_tone(read_samples(io.BytesIO(path.read_bytes())))


@pytest.mark.parametrize(("layout", "channels"), [("stereo", 2), ("5.1", 6), ("7.1", 8)])
def test_every_channel_is_heard(tmp_path, save_audio, layout, channels):
    sound = np.zeros((channels, 32_000))
    sound[channels // 2] = tone()  # in 5.1, the channel that a standard downmix leaves out
    assert_is_the_tone(read_samples(save_audio(tmp_path / "a.wav", sound, layout=layout)), amplitude=0.5 / channels)


def test_an_inverted_channel_does_not_cancel_the_other():
    assert_is_the_tone(read_samples((np.stack([tone(), -tone()]), 16_000)))


@pytest.mark.parametrize(
    "samples",
    [
        tone(rate=44_100).astype(np.float64),
        (tone(rate=44_100) * 2**15).astype(np.int16),
        (tone(rate=44_100) * 128 + 128).astype(np.uint8),
        np.stack([tone(rate=44_100)] * 2),
        np.stack([tone(rate=44_100)] * 2, axis=1),
        tone(rate=44_100).tolist(),
    ],
    ids=["float64", "int16", "uint8", "channels first", "channels last", "list"],
)
def test_arrays_as_other_libraries_hand_them_over(samples):
    assert_is_the_tone(read_samples((samples, 44_100)))


def test_a_file_that_changes_rate_midway(tmp_path, save_audio):
    parts = [save_audio(tmp_path / f"{rate}.aac", tone(), "aac", rate).read_bytes() for rate in (44_100, 22_050)]
    assert len(read_samples(io.BytesIO(b"".join(parts)))) / 16_000 == pytest.approx(4, abs=0.3)


def test_a_cut_off_file_gives_what_it_holds(tmp_path, save_audio):
    whole = save_audio(tmp_path / "a.mp3", tone(4), "mp3").read_bytes()
    assert_is_the_tone(read_samples(io.BytesIO(whole[: len(whole) // 2])), seconds=1.9)


def test_long_sound_comes_in_blocks():
    assert max(map(len, read_blocks((tone(60), 16_000)))) == BLOCK


def test_an_excerpt_is_exactly_its_samples(tmp_path, save_audio):
    path = save_audio(tmp_path / "a.wav", np.linspace(-1, 1, 20 * 16_000), "pcm_f32le")
    np.testing.assert_array_equal(read_samples(Excerpt(path, 4.5, 7)), read_samples(path)[72_000:184_000])
    with pytest.raises(InputError, match="ends before the offset of 21 s"):
        read_samples(Excerpt(path, 21))


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "No such file"), (b"", "is empty"), (b"not sound\n" * 50, "not audio")]
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, content, cause):
    path = tmp_path / "bad.wav"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=f"bad.wav: .*{cause}"):
        read_samples(path)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp3", "mp3"), ("a.flac", "flac"), ("a.opus", "libopus"), ("a.m4a", "aac")]
)
def test_seeking_to_an_excerpt_lands_where_decoding_would(tmp_path, save_audio, name, codec):
    path = save_audio(tmp_path / name, tone(20) * (np.arange(320_000) > 200_000), codec, 48_000)
    onsets = [
        (np.abs(each) > 0.1).argmax() for each in (read_samples(Excerpt(path, 12, 3)), read_samples(path)[192_000:])
    ]
    assert onsets[0] == pytest.approx(onsets[1], abs=16)


def test_damage_in_the_middle_is_not_passed_over(tmp_path, save_audio):
    content = np.fromfile(save_audio(tmp_path / "a.m4a", tone(10), "aac"), np.uint8)
    content[len(content) // 3 : len(content) // 2] = 0
    with pytest.raises(InputError, match="the sound is damaged"):
        read_samples(io.BytesIO(content.tobytes()))


def test_a_playlist_opens_nothing(tmp_path, save_audio):
    save_audio(tmp_path / "private.wav", tone())
    playlist = tmp_path / "list.ffconcat"
    playlist.write_text("ffconcat version 1.0\nfile private.wav\n")
    with pytest.raises(InputError, match=r"list\.ffconcat"):
        read_samples(playlist)


@pytest.mark.parametrize(
    ("audio", "cause"),
    [
        (([0, 900], 16_000), "such as int16"),
        (tone(), "need their rate"),
        ((tone(), 0), "rate of 0"),
        ((tone() * np.nan, 16_000), "not finite"),
    ],
)
def test_bad_samples_are_refused(audio, cause):
    with pytest.raises(InputError, match=cause):
        read_samples(audio)


def test_a_video_gives_its_sound_and_a_silent_film_says_so(tmp_path):
    for name, has_sound in (("talk.mp4", True), ("film.mp4", False)):
        with av.open(str(tmp_path / name), "w") as container:
            picture = container.add_stream("mpeg4", rate=10, width=64, height=64)
            if has_sound:
                sound = container.add_stream("aac", rate=16_000, layout="mono")
                frame = av.AudioFrame.from_ndarray(tone()[None], format="flt", layout="mono")
                frame.sample_rate = 16_000
                container.mux([*sound.encode(frame), *sound.encode(None)])
            container.mux([*picture.encode(av.VideoFrame(64, 64, "yuv420p")), *picture.encode(None)])
    assert_is_the_tone(read_samples(tmp_path / "talk.mp4"))
    with pytest.raises(InputError, match=r"film\.mp4: it has no sound track"):
        read_samples(tmp_path / "film.mp4")


def test_a_browsers_own_recording(open_page, tmp_path):
    """Its WebM has no duration and no index."""
    page = open_page("--autoplay-policy=no-user-gesture-required")
    data = page.evaluate("""async () => {
        const audio = new AudioContext(), tone = new OscillatorNode(audio), out = audio.createMediaStreamDestination();
        tone.connect(out);
        tone.start();
        const recorder = new MediaRecorder(out.stream), pieces = [];
        await new Promise(done => {
            recorder.ondataavailable = event => pieces.push(event.data) < 10 || done();
            recorder.start(200);
        });
        return [...new Uint8Array(await new Blob(pieces).arrayBuffer())];
    }""")
    samples = read_samples(io.BytesIO(bytes(data)))
    assert len(samples) > 16_000
    assert np.abs(np.fft.rfft(samples)).argmax() * 16_000 / len(samples) == pytest.approx(440, abs=5)


def test_a_header_with_no_samples_is_silence(tmp_path, pipeline):
    with wave.open(str(tmp_path / "none.wav"), "wb") as file:
        file.setparams((1, 2, 16_000, 0, "NONE", ""))
    assert pipeline.translate(tmp_path / "none.wav").words == ()


@pytest.mark.parametrize(("name", "codec"), [("a.wav", "pcm_s24le"), ("a.flac", "flac"), ("a.webm", "libopus")])
def test_other_cut_off_files_give_what_they_hold(tmp_path, save_audio, name, codec):
    whole = save_audio(tmp_path / name, tone(8), codec, 48_000).read_bytes()
    assert 3.5 < len(read_samples(io.BytesIO(whole[: len(whole) // 2 + 1]))) / 16_000 < 4.5


def test_a_tag_that_is_not_utf8_is_no_obstacle(tmp_path):
    with av.open(str(path := tmp_path / "a.wav"), "w") as container:
        container.metadata["title"] = "cafe"
        frame = av.AudioFrame.from_ndarray(tone()[None], format="flt", layout="mono")
        frame.sample_rate = 16_000
        container.mux(container.add_stream("pcm_s16le", rate=16_000, layout="mono").encode(frame))
    assert b"cafe" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"cafe", "café".encode("latin-1")))
    assert_is_the_tone(read_samples(path))
