import json
import signal
import subprocess
import sys
import wave
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np


def test_each_turn_comes_at_its_pause_and_ctrl_c_keeps_the_speech(say, save_audio, tmp_path):
    first, second = (np.hstack([say(text), np.zeros(20_000)]) for text in ("The house is old.", "We need water."))
    data = save_audio(tmp_path / "live.wav", np.hstack([first, second, np.zeros(99_000)])).read_bytes()[: -2 * 99_000]
    options = ["--json", "--speak", tmp_path / "out.wav", "--voice", "en_US-ljspeech-medium"]
    command = [sys.executable, "-m", "cslt", "translate", "-", *options]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # which a background job inherits as ignored
    with (
        ThreadPoolExecutor(1) as pool,
        subprocess.Popen(command, stdin=-1, stdout=-1, preexec_fn=heed_ctrl_c) as process,
    ):
        try:
            records = []
            for part in (data[: -2 * len(second)], data[-2 * len(second) :]):
                process.stdin.write(part)
                process.stdin.flush()
                records.append(json.loads(pool.submit(process.stdout.readline).result(timeout=120)))
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=60) == 0
        finally:
            process.kill()

    assert [(each["id"], each["text"]) for each in records] == [
        ("stdin-1", "The house is old."),
        ("stdin-2", "We need water."),
    ]
    assert 0 < records[1]["words"][-1]["start"] - len(first) / 16_000 < 2
    with wave.open(str(tmp_path / "out.wav")) as spoken:
        assert spoken.getnframes() > spoken.getframerate()
