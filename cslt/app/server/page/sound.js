import { report } from "./dom.js";

const SHORTEST = 300; // milliseconds; less is a click
const MARGIN = 0.1; // seconds around a word

// Records while the pointer, Space or Enter is held on the button. The microphone is open for no longer.
export function holdToTalk(button, onSpeech) {
  let release = null;

  async function start() {
    if (release) return;
    const released = new Promise(resolve => (release = resolve));
    let stream;
    try {
      window.speechSynthesis?.cancel();
      stream = await navigator.mediaDevices.getUserMedia({ audio: { echoCancellation: false, noiseSuppression: false } });
      const recorder = new MediaRecorder(stream), began = performance.now();
      const recorded = new Promise(resolve => (recorder.ondataavailable = event => resolve(event.data)));
      recorder.start();
      button.classList.add("recording");
      report("Listening…");
      await released;
      recorder.stop();
      if (performance.now() - began < SHORTEST) report("Hold the button down while you speak.");
      else onSpeech(await recorded);
    } catch (error) {
      report(isSecureContext ? `No microphone: ${error.message}.` : "The microphone needs HTTPS or localhost.", true);
    } finally {
      stream?.getTracks().forEach(track => track.stop());
      button.classList.remove("recording");
      release = null;
    }
  }

  button.onpointerdown = event => event.button === 0 && start();
  button.oncontextmenu = event => event.preventDefault();
  button.onkeydown = event => {
    if (![" ", "Enter"].includes(event.key)) return;
    event.preventDefault();
    if (!event.repeat) start();
  };
  for (const name of ["pointerup", "pointercancel", "keyup", "blur"]) addEventListener(name, () => release?.());
  return start;
}

let context, playing;
const decoded = new WeakMap();

// Decoded whole, since a browser cannot seek in its own recordings.
export async function play(recording, start, end) {
  context ??= new AudioContext();
  try {
    if (!decoded.has(recording)) decoded.set(recording, await context.decodeAudioData(await recording.arrayBuffer()));
  } catch {
    return report("This browser cannot play the recording.");
  }
  playing?.stop();
  playing = new AudioBufferSourceNode(context, { buffer: decoded.get(recording) });
  playing.connect(context.destination);
  playing.start(0, Math.max(start - MARGIN, 0), end - start + 2 * MARGIN);
}

// Only with a voice on this device: the others send the text to a service. Returns whether there was one.
export function speak(text, language) {
  const voices = window.speechSynthesis?.getVoices() ?? [];
  const voice = voices.find(each => each.localService && each.lang.split(/[-_]/)[0] === language);
  if (!voice) return false;
  speechSynthesis.cancel();
  speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(text), { voice, lang: voice.lang }));
  return true;
}

window.speechSynthesis?.getVoices(); // the first call only starts them loading
