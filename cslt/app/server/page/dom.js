// Whatever a user said reaches the page only through `append`, as text.
export const byId = id => document.getElementById(id);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function report(message, failed = false) {
  byId("status").textContent = message;
  byId("status").classList.toggle("failed", failed);
}
