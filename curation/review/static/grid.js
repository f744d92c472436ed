// The cards on show, the cursor among them, and the selection.

import { pictureOf, textOf } from "./cards.js";
import { fill, find, foreign, make } from "./dom.js";

const box = find("#cards");
let items = []; // Each has a card, its element, and whether it is selected.
let cursor = 0;

// Tells of "change" and "open", and of "edge" when the cursor is moved past either end.
export const events = new EventTarget();
const tell = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));

export const current = () => items[cursor]?.card;
export const cards = () => items.map((item) => item.card);
export const cursorPosition = () => cursor;
export const selectedCount = () => items.filter((item) => item.isSelected).length;

// What an action applies to: the selection, or else the card under the cursor.
export function chosen() {
  const some = selectedCount() ? items.filter((item) => item.isSelected) : items.slice(cursor, cursor + 1);
  return some.filter((item) => !item.card.is_taken);
}

export function show(cards, list, at = 0) {
  const hadFocus = box.contains(document.activeElement) || document.activeElement === document.body;
  items = cards.map((card, position) => makeItem(card, list, position));
  box.className = list;
  const hasMenus = new Set(cards.map((card) => card.menu).filter(Boolean)).size > 1;
  fill(box, items.map((item, position) => [list === "menu" && headingAt(position, hasMenus), item.element]));
  cursor = Math.max(0, Math.min(at < 0 ? items.length - 1 : at, items.length - 1));
  mark();
  if (hadFocus) focus(at !== 0);
}

// The same page with other decisions. Pictures, the cursor and the selection stay.
export function update(cards, list) {
  const identity = (card) => [card.picture, card.dish_id, card.restaurant_id].join();
  if (cards.length !== items.length) return show(cards, list, cursor);
  cards.forEach((card, position) => {
    const item = items[position];
    if (JSON.stringify(card) === JSON.stringify(item.card)) return;
    if (identity(card) !== identity(item.card)) Object.assign(item, { picture: pictureOf(card, list), isSelected: false });
    item.card = card;
    draw(item, list);
  });
  mark();
}

export function focus(scrolls = true) {
  items[cursor]?.element.focus({ preventScroll: true });
  if (scrolls) items[cursor]?.element.scrollIntoView({ block: "nearest" });
}

export function moveTo(position) {
  if (!items[position]) return;
  cursor = position;
  mark();
  focus();
}

export function step(across, down, selects = false) {
  const columns = getComputedStyle(box).gridTemplateColumns.split(" ").length;
  const wanted = cursor + across + down * columns;
  const target = Math.max(0, Math.min(wanted, items.length - 1));
  if (selects) selectBetween(cursor, target);
  else if (target === cursor && wanted !== cursor && !selectedCount()) tell("edge", Math.sign(wanted - cursor));
  moveTo(target);
}

// After a decision: on to the card behind those decided on.
export function advance(decided) {
  selectAll(false);
  const last = items.indexOf(decided.at(-1));
  if (last === items.length - 1) tell("edge", 1);
  moveTo(last + 1);
}

export function toggle(position = cursor) {
  if (items[position]) items[position].isSelected = !items[position].isSelected;
  mark();
}

export function selectAll(isSelected) {
  for (const item of items) item.isSelected = isSelected;
  mark();
}

function selectBetween(one, other) {
  for (const item of items.slice(Math.min(one, other), Math.max(one, other) + 1)) item.isSelected = true;
}

function makeItem(card, list, position) {
  const tick = make("input", { type: "checkbox", className: "tick", tabIndex: -1, ariaLabel: "Select" });
  const element = make("div", { className: `item ${card.kind}-card`, role: "option" });
  element.onmousedown = (event) => event.shiftKey && event.preventDefault();
  element.onclick = (event) => {
    if (event.shiftKey) selectBetween(cursor, position);
    else if (event.target === tick || event.ctrlKey || event.metaKey) toggle(position);
    moveTo(position);
  };
  element.ondblclick = (event) => event.target !== tick && tell("open");
  const item = { card, element, tick, picture: pictureOf(card, list), isSelected: false };
  draw(item, list);
  return item;
}

function draw({ card, element, tick, picture }, list) {
  element.classList.toggle("leaving", card.pending.some(({ action }) => action === "drop"));
  fill(element, tick, picture, textOf(card, list));
}

function headingAt(position, namesMenus) {
  const heading = (item) => [namesMenus && item?.card.menu, item?.card.section].filter(Boolean).join(" · ");
  const text = heading(items[position]);
  return text && text !== heading(items[position - 1]) && make("h3", {}, foreign(text));
}

function mark() {
  items.forEach(({ element, tick, isSelected }, position) => {
    element.classList.toggle("current", position === cursor);
    Object.assign(element, { tabIndex: position === cursor ? 0 : -1, ariaSelected: String(isSelected) });
    tick.checked = isSelected;
  });
  tell("change");
}
