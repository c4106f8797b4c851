import { post } from "./api.js";
import { byId, make } from "./dom.js";

// Marks what lies between the words that the guess shares with the sentence at either end.
function compared(said, guess) {
  let start = 0, shared = 0;
  const most = Math.min(said.length, guess.length);
  while (start < most && said[start] === guess[start]) start++;
  while (start + shared < most && said.at(-1 - shared) === guess.at(-1 - shared)) shared++;
  const [was, is] = [said, guess].map(words => words.slice(start, words.length - shared).join(" "));
  const change = is ? make("mark", {}, is) : make("del", {}, was);
  return make("li", {}, `${guess.slice(0, start).join(" ")} `, change, ` ${guess.slice(guess.length - shared).join(" ")}`);
}

byId("simulate").onsubmit = async event => {
  event.preventDefault();
  const answer = await post("simulate", { text: byId("sentence").value, n: 11 });
  if (!answer) return;
  const said = answer.words, wrong = answer.hypotheses.filter(guess => guess !== said.join(" ")).slice(0, 10);
  byId("guesses").replaceChildren(...wrong.map(guess => compared(said, guess.split(" ").filter(Boolean))));
};
