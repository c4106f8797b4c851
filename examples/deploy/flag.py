"""Needs only onnxruntime and NumPy: python flag.py detector.onnx utterance.json"""

import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime

session = onnxruntime.InferenceSession(sys.argv[1])
words = json.loads(Path(sys.argv[2]).read_text("utf-8"))["words"]

inputs = {name: np.array([[word.get(name) for word in words]], np.float32) for name in ("confidence", "start", "end")}
inputs |= {"words": np.array([[word["word"] for word in words]], object), "lengths": np.array([len(words)], np.int64)}
[[p_errors]] = session.run(["p_error"], inputs)

for word, p_error in zip(words, p_errors, strict=True):
    print(f"{p_error:.5f} {word['word']}")
