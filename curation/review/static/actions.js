// What can be done to the chosen cards. Keys and buttons both come here.

import { get } from "./api.js";
import { titleOf } from "./cards.js";
import { button, counted, say } from "./dom.js";
import * as grid from "./grid.js";
import { go } from "./lists.js";
import { askName, askTarget } from "./picker.js";
import { canUndo, save, undo } from "./saving.js";
import { status } from "./status.js";

const PLURALS = { photo: "photos", dish: "dishes", restaurant: "restaurants" };
const isProposed = (card) => card.proposed_id || card.finding === "not_food";
const isPhoto = (card) => card.kind === "photo";
const isDecidable = (card) => card.reason !== "unreached";
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const dishRef = (id) => (/^x[0-9a-f]{15}$/.test(id) ? id : `dish:${id}`);

// An action is offered where `fits` holds for every chosen card.
const ACTIONS = [
  { key: "a", label: "Accept", fits: isProposed, run: accept, className: "primary" },
  { key: "k", label: "Keep", fits: (card) => card.can_keep && (card.kind !== "restaurant" || card.reason === "dropped"), run: plainly("keep", "keep") },
  { key: "d", label: "Drop", fits: isDecidable, run: plainly("drop", "drop") },
  { key: "m", label: "Move", fits: (card) => isPhoto(card) && card.restaurant_id, run: move },
  { key: "m", label: "Merge", fits: (card) => !isPhoto(card) && card.restaurant_id && isDecidable(card), run: merge },
  { key: "r", label: "Rename", fits: (card) => !isPhoto(card) && isDecidable(card), run: rename },
  { key: "t", label: "Take down", fits: isDecidable, run: takeDown },
  { key: "l", label: "Similar", fits: (card) => status.can_search && isPhoto(card) && !card.reason, run: ([{ card }]) => go("photos", { like: card.photo_id }) },
];

function offered() {
  const items = grid.chosen();
  return items.length && items[0].card.kind !== "menu" ? ACTIONS.filter(({ fits }) => items.every(({ card }) => fits(card))) : [];
}

export const isActionKey = (key) => ACTIONS.some((action) => action.key === key);

export function act(key) {
  const action = offered().find((each) => each.key === key);
  if (action) action.run(grid.chosen());
  else say("That does not apply to what is chosen.", true);
}

export function actionButtons() {
  const buttons = offered().map(({ key, label, className = "" }) => button(label, key.toUpperCase(), () => act(key), { className }));
  return [...buttons, button("Undo", "U", undo, { disabled: !canUndo() })];
}

function named(items) {
  const { card } = items[0];
  if (items.length > 1) return counted(items.length, card.kind, PLURALS[card.kind]);
  return isPhoto(card) ? "the photo" : `“\u2068${titleOf(card)}\u2069”`;
}

async function decide(items, decisionOf, label) {
  const mark = (isSaving) => items.forEach(({ element }) => element.classList.toggle("saving", isSaving));
  const saving = save(items.map(({ card }) => ({ id: card.ref, ...decisionOf(card) })), label);
  mark(true);
  grid.advance(items);
  await saving;
  mark(false);
}

function plainly(action, verb) {
  return (items) => decide(items, () => ({ action }), `${verb} ${named(items)}`);
}

// Of a photo wherever it is filed.
function takeDown(items) {
  decide(items, (card) => ({ action: "takedown", id: card.photo_id ?? card.ref }), `take down ${named(items)}`);
}

function accept(items) {
  const decisionOf = (card) => (card.finding === "not_food" ? { action: "drop" } : { action: "move", to: dishRef(card.proposed_id) });
  decide(items, decisionOf, `accept the answer for ${named(items)}`);
}

function rename(items) {
  askName(`Rename ${named(items)}`, items[0].card.name ?? "", (to) => decide(items, () => ({ action: "rename", to }), `rename ${named(items)}`));
}

function move(items) {
  askDish(items, `Move ${named(items)} to`, ({ ref, name }) =>
    decide(items, () => ({ action: "move", to: ref }), `move ${named(items)} to ${name}`));
}

function merge(items) {
  const { card } = items[0];
  const idOf = (item) => item.card[`${card.kind}_id`];
  const onChoice = ({ id, ref, name }) => {
    const others = items.filter((item) => idOf(item) !== id);
    decide(others, () => ({ action: "merge", to: ref }), `merge ${named(others)} into ${name}`);
  };
  const title = `Merge ${named(items)} into`;
  if (card.kind === "dish") return askDish(items, title, onChoice);
  const search = async (text) =>
    (await get("targets/restaurants", { text, near: card.name })).filter(({ id }) => items.some((item) => idOf(item) !== id));
  askTarget(title, null, search, onChoice);
}

// The likeliest come first: the model's answers for a photo, and for a merge the other chosen dishes, then similar names.
function askDish(items, title, onChoice) {
  const cards = items.map((item) => item.card), [first] = cards;
  if (cards.some((card) => card.restaurant_id !== first.restaurant_id)) return say("Choose within one restaurant.", true);
  const likeliest = isPhoto(first) ? [first.proposed_id, first.runner_up_id] : cards.map((card) => card.dish_id);
  const rank = ({ id }) => (likeliest.includes(id) ? likeliest.indexOf(id) : likeliest.length);
  // A photo that is about to move can be sent back to where it is.
  const isElsewhere = ({ id }) => cards.some((card) => card.dish_id !== id || (isPhoto(card) && card.pending.length));
  const menu = get("targets/dishes", { restaurant: first.restaurant_id, photo: first.photo_id, near: !isPhoto(first) && first.name })
    .then((dishes) => dishes.filter(isElsewhere).sort((one, other) => rank(one) - rank(other)));
  const search = async (text) => (await menu).filter(({ name }) => folded(name).includes(folded(text.trim())));
  askTarget(title, first.picture, search, onChoice);
}
