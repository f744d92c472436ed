// Asking for a name, or for the dish or restaurant that something goes to.

import { photoAddress } from "./api.js";
import { fill, find, foreign, make } from "./dom.js";

const dialog = find("#picker");
const input = dialog.querySelector("input");
const list = dialog.querySelector("ol");
const MOST_SHOWN = 200;
const isTouch = matchMedia("(pointer: coarse)").matches;

dialog.querySelector(".plain").onclick = () => dialog.close();

function open(title, picture, properties) {
  fill(find("#picker-title"), picture && make("img", { src: photoAddress(picture), alt: "" }), title);
  fill(list);
  Object.assign(input, { value: "", placeholder: "", oninput: null }, properties);
  dialog.showModal();
  input.select();
}

// `onName` and `onChoice` are not called if the dialog is cancelled.
export function askName(title, value, onName) {
  const save = () => {
    if (!input.value.trim()) return;
    dialog.close();
    onName(input.value);
  };
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    save();
  };
  Object.assign(find("#confirm"), { hidden: false, onclick: save });
  open(title, null, { value, onkeydown });
}

export function askTarget(title, picture, search, onChoice) {
  let targets = [], cursor = 0, loading;
  const choose = (position) => {
    if (!targets[position] || !dialog.open || input.onkeydown !== onkeydown) return;
    dialog.close();
    onChoice(targets[position]);
  };
  const row = (target, position) =>
    make("li", { className: position === cursor ? "current" : "", onclick: () => choose(position) },
      !input.value && make("kbd", { className: position < 9 ? "" : "unused" }, String((position + 1) % 10)), foreign(target.name), make("small", {}, foreign(target.remark)));
  const draw = (otherwise = "Nothing to choose from.") => {
    fill(list, targets.length ? targets.map(row) : make("p", { className: "soft" }, otherwise));
    list.querySelector(".current")?.scrollIntoView({ block: "nearest" });
  };
  const load = () => {
    const settle = (found, problem) => {
      if (loading !== mine || input.onkeydown !== onkeydown) return;
      [targets, cursor] = [found.slice(0, MOST_SHOWN), 0];
      draw(problem);
    };
    const mine = (loading = search(input.value).then(settle, (error) => settle([], error.message)));
  };
  async function onkeydown(event) {
    const isDigit = /^[1-9]$/.test(event.key) && !input.value;
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(isDigit || move || event.key === "Enter")) return;
    event.preventDefault();
    await loading; // A quick hand is ahead of the list.
    if (!move) return choose(isDigit ? event.key - 1 : cursor);
    cursor = Math.max(0, Math.min(cursor + move, targets.length - 1));
    draw();
  }
  find("#confirm").hidden = true;
  open(title, picture, { placeholder: isTouch ? "Type to find a name" : "Press a number, or type a name", oninput: load, onkeydown });
  if (isTouch) input.blur(); // The keyboard would cover the list.
  load();
}
