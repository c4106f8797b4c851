// Needs only onnxruntime-web: node flag.mjs detector.onnx utterance.json
import { readFileSync } from "node:fs";
import { InferenceSession, Tensor } from "onnxruntime-web";

const session = await InferenceSession.create(readFileSync(process.argv[2]));
const { words } = JSON.parse(readFileSync(process.argv[3], "utf8"));

const column = (type, name) => new Tensor(type, words.map(word => word[name] ?? NaN), [1, words.length]);
const { p_error } = await session.run({
  words: column("string", "word"),
  confidence: column("float32", "confidence"),
  start: column("float32", "start"),
  end: column("float32", "end"),
  lengths: new Tensor("int64", [BigInt(words.length)]),
});

words.forEach(({ word }, index) => console.log(p_error.data[index].toFixed(5), word));
