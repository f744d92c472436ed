// Making elements. Strings only ever become text, since most of them were scraped.

export const find = (selector) => document.querySelector(selector);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

export const fill = (element, ...children) => element.replaceChildren(...children.flat(2).filter(Boolean));

// Text in any script, which cannot turn the words around it.
export const foreign = (text, className = "") => text && make("bdi", { className }, text);

export function button(label, key, onclick, properties = {}) {
  return make("button", { type: "button", onclick, ...properties }, label, key && [" ", make("kbd", {}, key)]);
}

export const number = (count) => count.toLocaleString("en");
export const counted = (count, one, several = `${one}s`) => `${number(count)} ${count === 1 ? one : several}`;
export const spaced = (word) => word.replaceAll("_", " ");

// A sentence of the server's, with its `commands` set as code.
export const withCode = (text) => text.split("`").map((part, position) => (position % 2 ? make("code", {}, part) : part));

export function say(text, isError = false) {
  // The viewer covers the page's own line.
  for (const line of document.querySelectorAll("#message, #viewer-message")) {
    fill(line, withCode(text));
    line.className = isError ? "lost" : "";
  }
}
