import { byId, report } from "./dom.js";

let pending;

// The answer, or null once the page has said what went wrong. A newer request cancels an older one.
export async function post(route, body) {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  const isForm = body instanceof FormData, token = byId("token").value;
  report("Working…");
  try {
    const headers = { ...(token && { Authorization: `Bearer ${token}` }), ...(!isForm && { "Content-Type": "application/json" }) };
    const response = await fetch(`v1/${route}`, { method: "POST", headers, signal, body: isForm ? body : JSON.stringify(body) });
    if (response.status === 401) {
      byId("login").hidden = false;
      byId("token").focus();
      throw new Error("this server needs its token");
    }
    if (response.status === 500) throw new Error("the server failed");
    const answer = await response.json();
    if (!response.ok) throw new Error(answer.error.message);
    report("");
    return answer;
  } catch (error) {
    if (!signal.aborted) report(`Sorry: ${error.message}.`, true);
    return null;
  }
}

export function form(fields) {
  const data = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value != null) data.append(name, value);
  return data;
}

byId("login").onsubmit = event => {
  event.preventDefault();
  byId("login").hidden = true;
  report("Now try again.");
};
