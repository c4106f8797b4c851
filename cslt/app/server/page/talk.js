import { form, post } from "./api.js";
import { byId, make, report } from "./dom.js";
import { holdToTalk, play, speak } from "./sound.js";

let recording, reply, part; // `part` is the words that were clicked, or null for the server's question

const percent = p => `${Math.min(Math.round(100 * p), 99)}%`;

async function translate(file) {
  const answer = await post("translate", form({ file, to: byId("to").value, glossary: byId("glossary").value }));
  if (answer) show(answer, file);
}

async function correct(fields) {
  if (fields.speech && !part && reply.asked.first === null) return translate(fields.speech);
  const answer = await post("answer", form({ state: reply.state, file: recording, ...part, ...fields }));
  if (!answer) return;
  show(answer, recording);
  if (!answer.question) byId("record").focus();
}

function show(answer, sound) {
  [reply, recording] = [answer, sound];
  const heard = reply.words.map(heardWord), translated = reply.target_words.map(translatedWord);
  heard.forEach((element, index) => link(element, translated.filter((_, n) => reply.target_words[n].sources.includes(index))));
  translated.forEach((element, index) => link(element, reply.target_words[index].sources.map(source => heard[source])));
  byId("heard").replaceChildren(...heard.flatMap(element => [element, " "]));
  byId("translation").replaceChildren(...translated.flatMap(element => [element, " "]));
  byId("translation").lang = reply.to;
  byId("translation").dir = ["ar", "fa", "he", "ur"].includes(reply.to) ? "rtl" : "auto";
  byId("speak").disabled = !reply.translation;
  byId("question").hidden = true;
  if (reply.question) ask(reply.question, reply.asked.choices, null);
  else if (byId("aloud").checked) speak(reply.translation, reply.to);
}

function shaded(text, doubt, className) {
  const element = make("span", { className: `word ${className}` }, text);
  element.style.setProperty("--doubted", doubt);
  return element;
}

function heardWord({ word, p_error, flagged, confidence }, index) {
  const isConfirmed = p_error === 0 && confidence === null;
  const element = shaded(word, p_error, flagged ? "flagged" : isConfirmed ? "confirmed" : "");
  element.onclick = () => inspect(index);
  element.onkeydown = event => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) byId("heard").children[index + step]?.focus();
    if (![" ", "Enter"].includes(event.key)) return;
    event.preventDefault();
    inspect(index);
  };
  return Object.assign(element, { role: "button", tabIndex: flagged || !index ? 0 : -1, title: `${percent(p_error)} likely misheard` });
}

// Shaded by its sources alone: the translator's own doubt is often high for a good translation.
function translatedWord({ word, flagged, sources }) {
  return shaded(word, Math.max(0, ...sources.map(source => reply.words[source].p_error)), flagged ? "flagged" : "");
}

function link(element, others) {
  const light = isLit => [element, ...others].forEach(each => each.classList.toggle("linked", isLit));
  element.onpointerenter = element.onfocus = () => light(true);
  element.onpointerleave = element.onblur = () => light(false);
}

function inspect(index) {
  const alone = { first: index, last: index, alternatives: [], ...reply.words[index], text: reply.words[index].word };
  const { first, last, text, alternatives, p_error } = reply.spans.find(span => span.first <= index && index <= span.last) ?? alone;
  const { start } = reply.words[first], { end } = reply.words[last];
  if (start !== null && end !== null) play(recording, start, end);
  ask(`"${text}" is ${percent(p_error)} likely misheard. What did you say?`, [...alternatives, text], { first, last });
}

function ask(prompt, choices, clicked) {
  part = clicked;
  byId("question").hidden = false;
  byId("prompt").textContent = prompt;
  byId("typed").value = "";
  byId("choices").replaceChildren(...choices.map((text, index) => make(
    "button", { type: "button", onclick: () => correct({ text }) },
    text, ...(index === choices.length - 1 ? [make("small", {}, " as heard")] : []),
  )));
}

const startTalking = holdToTalk(byId("record"), translate);
holdToTalk(byId("again"), speech => correct({ speech }));
addEventListener("keydown", event => {
  if (event.key !== " " || event.target !== document.body || byId("talk").hidden) return;
  event.preventDefault();
  if (!event.repeat) startTalking();
});

byId("question").onsubmit = event => {
  event.preventDefault();
  correct({ text: byId("typed").value });
};
byId("speak").onclick = () => speak(reply.translation, reply.to) || report("This device has no voice for that language.");
byId("to").onchange = () => recording && translate(recording);
byId("browse").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => {
  if (target.files[0]) translate(target.files[0]);
  target.value = "";
};
for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, event => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", name === "dragover");
    if (name !== "drop") return;
    byId("talk-tab").click();
    translate(event.dataTransfer.files[0]);
  });
}

const { languages } = await (await fetch("health")).json();
const names = new Intl.DisplayNames("en", { type: "language" });
byId("to").append(...languages.map(code => new Option(/^[a-z]{2,3}$/.test(code) ? names.of(code) : code, code)));
