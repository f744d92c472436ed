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

export function say(text, isError = false) {
  Object.assign(find("#message"), { textContent: text, className: isError ? "lost" : "" });
}
