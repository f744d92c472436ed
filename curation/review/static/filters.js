// The search box and the filters above a list.

import { get } from "./api.js";
import { wayOf } from "./cards.js";
import { button, fill, find, make, number, spaced } from "./dom.js";
import * as grid from "./grid.js";
import { LISTS, narrow, place } from "./lists.js";
import { status } from "./status.js";

const TITLES = {
  split: "Split", crawl: "Source", license: "Licence", label_source: "Label source",
  reason: "Reject reason", found_by: "Source", why_not: "Why no menu", read_by: "Read by",
};
const SCOPES = { restaurant: "One restaurant", dish: "One dish", like: "Similar photos" };
const TYPING_MS = 250;

const form = find("#filters");
const input = make("input", { type: "search", dir: "auto", ariaLabel: "Search" });
const rest = make("span");
rest.style.display = "contents";
form.append(input, rest);
let timer, known = {};

const search = () => narrow({ text: input.value.trim(), like: "" });

input.oninput = () => {
  clearTimeout(timer);
  if (place().values.by !== "words") timer = setTimeout(search, TYPING_MS); // Words wait for Enter: they run the model.
};
form.onsubmit = (event) => {
  event.preventDefault();
  clearTimeout(timer);
  search();
  input.blur();
  grid.focus();
};

export const focusSearch = () => input.select();

export async function drawFilters() {
  const { list, values } = place();
  form.hidden = list === "menu" || !status.sizes[list];
  if (form.hidden) return;
  if (document.activeElement !== input) input.value = values.text ?? "";
  input.placeholder = values.by === "words" ? "Say what the photo shows, then press Enter" : "Search by name";
  const key = `${status.version} ${list}`;
  if (known.key !== key) known = { key, choices: await get(`lists/${list}/choices`) };
  if (place().list !== list) return;
  const focused = document.activeElement.name;
  const canSearch = status.can_search && LISTS[list].kind === "photo";
  fill(rest,
    canSearch && select("by", "Search by", [["", "By name"], ["words", "By words"]], values),
    Object.entries(known.choices).map(([column, choices]) =>
      (isUseful(list, choices) || values[column]) && select(column, TITLES[column], optionsOf(column, choices), values)),
    Object.entries(SCOPES).map(([name, label]) => values[name] && button(`${label} ×`, "", () => narrow({ [name]: "" }), { className: "set" })));
  if (focused) form.elements[focused]?.focus();
}

// A queue's records often have one value, such as the reason that put them there.
const isUseful = (list, choices) => (LISTS[list].about ? choices.length > 1 : choices.some(({ value }) => value !== "(none)"));

function optionsOf(column, choices) {
  const isReason = column === "reason";
  const label = (value) => (value === "(none)" ? (isReason ? "Kept" : "None") : column === "read_by" ? wayOf(value) : spaced(value));
  const listed = choices.map(({ value, count }) => [value, `${label(value)} (${number(count)})`]);
  return [["", TITLES[column]], ...(isReason ? [["(any)", "Any reason"]] : []), ...listed];
}

function select(name, ariaLabel, options, values) {
  const onchange = (event) => narrow({ [name]: event.target.value });
  const children = options.map(([value, text]) => make("option", { value, selected: value === (values[name] ?? "") }, text));
  return make("select", { name, ariaLabel, onchange, className: values[name] ? "set" : "" }, children);
}
