// The keyboard.

import { act, isActionKey } from "./actions.js";
import { button, fill, find, make } from "./dom.js";
import { focusSearch } from "./filters.js";
import * as grid from "./grid.js";
import { go, menuLink } from "./lists.js";
import { turnPage } from "./page.js";
import { undo } from "./saving.js";
import { listsOnShow, startBuild } from "./status.js";
import { openCurrent } from "./viewer.js";

const HELP = {
  "← ↑ → ↓": "Move. With Shift, select on the way",
  "Space, Ctrl+A, Esc": "Select one, the whole page, or none",
  "Enter": "Open the photo, the dish's photos or the restaurant's menu",
  "A": "Accept the model's answer",
  "K, D, T": "Keep, drop, take down",
  "M, then 1 to 9": "Move a photo, or merge a dish or a restaurant",
  "R": "Rename",
  "U, Ctrl+Z": "Undo",
  "L, O": "Similar photos; the restaurant's menu",
  "V": "Scroll the menu's document with the arrows. Enter enlarges it, and Esc goes back",
  "/": "Search",
  "[ ]": "Previous and next page",
  "1 to 9, 0": "Go to a list",
  "Shift+B": "Build",
};
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const PLAIN = {
  " ": () => grid.toggle(),
  "Escape": () => grid.selectAll(false),
  "Enter": openCurrent,
  "u": undo,
  "o": () => grid.current()?.restaurant_id && location.assign(menuLink(grid.current())),
  "v": () => find(".sheet").focus({ preventScroll: true, focusVisible: true }),
  "/": focusSearch,
  "[": () => turnPage(-1),
  "]": () => turnPage(1),
  "?": showKeys,
};
const WITH_CONTROL = { a: () => grid.selectAll(true), z: undo };

export function showKeys() {
  const dialog = find("#keys");
  const rows = Object.entries(HELP).map(([keys, meaning]) => make("tr", {}, make("th", {}, make("b", {}, keys)), make("td", {}, meaning)));
  fill(dialog, make("h3", {}, "Keys"), make("table", {}, rows), make("p", { className: "buttons" }, button("Close", "Esc", () => dialog.close())));
  dialog.showModal();
}

// On a keyboard of another script, a letter goes by its position.
function keyOf({ key, code }) {
  if (key.length > 1) return key;
  return (key > "~" && code.startsWith("Key") ? code.slice(3) : key).toLowerCase();
}

function commandFor(event) {
  const key = keyOf(event);
  if (event.altKey && !"[]".includes(key)) return null;
  if ((event.ctrlKey || event.metaKey) && !event.altKey) return WITH_CONTROL[key];
  if (ARROWS[key]) return () => grid.step(...ARROWS[key], event.shiftKey && !find("#viewer").open);
  if (event.repeat) return null; // A key that is held down must not decide on a whole page.
  if (key === "b" && event.shiftKey) return startBuild;
  if (isActionKey(key)) return () => act(key);
  const list = /^\d$/.test(key) && listsOnShow()[(Number(key) + 9) % 10];
  return list ? () => go(list) : PLAIN[key];
}

export function onKey(event) {
  const { target, key } = event;
  if (event.defaultPrevented || find("#picker").open || find("#keys").open) return;
  if (target.matches("input:not(.tick), select")) return key === "Escape" && (target.blur(), grid.focus());
  // The document scrolls with the keys that move the cursor elsewhere.
  if (target.matches(".sheet") && (ARROWS[key] || [" ", "Enter", "Escape"].includes(key))) return key === "Escape" && grid.focus();
  if (target.matches("button, a, summary") && ["Enter", " "].includes(key)) return;
  if (find("#viewer").open && ["Escape", " "].includes(key)) return;
  const command = commandFor(event);
  if (!command) return;
  event.preventDefault();
  command();
}
