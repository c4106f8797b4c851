import { byId, report } from "./dom.js";
import "./mishear.js";
import "./talk.js";

const tabs = [...document.querySelectorAll("[role=tab]")];

function select(chosen) {
  for (const tab of tabs) {
    Object.assign(tab, { ariaSelected: tab === chosen, tabIndex: tab === chosen ? 0 : -1 });
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  chosen.focus();
  report("");
}

tabs.forEach((tab, index) => {
  tab.onclick = () => select(tab);
  tab.onkeydown = event => ["ArrowLeft", "ArrowRight"].includes(event.key) && select(tabs[1 - index]);
});
