// Loading and drawing the list that the address names.

import { get } from "./api.js";
import { drawDocuments } from "./document.js";
import { button, fill, find, foreign, make, number, withCode } from "./dom.js";
import { drawFilters } from "./filters.js";
import * as grid from "./grid.js";
import { LISTS, narrow, place } from "./lists.js";
import { restaurantHeading } from "./restaurant.js";
import { drawLists, status } from "./status.js";

let asked = 0, drawn = null, pageCount = 1, startAt = null;
const left = new Map(); // Where the cursor was in each list, for the way back.

// Where the place and the build are still the same, only the decisions on the cards change.
export async function load() {
  if (!status.sizes) return;
  const { list, values } = place(), turn = ++asked;
  const key = `${status.version} ${location.hash}`, isNew = key !== drawn;
  // After a build, the cursor stays with its card, or at its place where that has gone.
  const resumed = isNew && drawn?.endsWith(` ${location.hash}`) && { card: grid.current(), at: grid.cursorPosition() };
  if (isNew) prepare(list, values);
  const found = await (list === "menu" ? get("restaurant", values) : get(`lists/${list}`, values))
    .catch((error) => ({ cards: [], total: 0, problem: error.message }));
  if (turn !== asked || (found.problem && !isNew && list !== "menu")) return;
  fill(find("#heading"), found.restaurant ? restaurantHeading(found) : heading(list, values, found));
  drawEmpty(list, values, found);
  if (!isNew) return grid.update(found.cards, list);
  drawn = found.problem ? null : key;
  drawDocuments(values.restaurant, found.documents ?? []);
  drawPages(values, found);
  scrollTo(0, 0);
  if (resumed) {
    const id = (card) => card?.[`${card.kind}_id`];
    const same = found.cards.findIndex((card) => id(card) === id(resumed.card));
    startAt = same < 0 ? resumed.at : same;
  }
  grid.show(found.cards, list, startAt ?? left.get(key) ?? (list === "menu" ? positionOnMenu(found.cards, values) : 0));
  startAt = null;
}

function positionOnMenu(cards, { dish, menu }) {
  return Math.max(0, cards.findIndex((card) => (!dish || card.dish_id === dish) && (!menu || card.menu === menu)));
}

export function turnPage(by, at = 0) {
  const page = Number(place().values.page ?? 1) + by;
  if (page < 1 || page > pageCount || !drawn) return;
  startAt = at;
  narrow({ page });
}

// The old cards go at once, so that no key decides on what is no longer meant.
function prepare(list, values) {
  if (drawn) left.set(drawn, grid.cursorPosition());
  drawn = null;
  grid.show([], list);
  drawDocuments(null, []);
  drawLists();
  drawFilters().catch(() => {}); // The list's own request tells of a failure.
  fill(find("#pages"));
  const isSlow = values.like || (values.by === "words" && values.text);
  find("#empty").hidden = !isSlow;
  fill(find("#empty"), "Searching. The first search loads the model.");
  document.title = `${LISTS[list]?.title ?? "Menu"} · ${status.name}`;
}

function heading(list, values, { cards, total }) {
  const { title, about } = LISTS[list] ?? { title: "Menu" };
  const scope = (values.dish && cards[0]?.name) || (values.restaurant && cards[0]?.restaurant);
  return [
    make("h1", {}, title, scope && [": ", foreign(scope)], make("small", {}, number(total))),
    about && make("p", { className: "soft" }, about),
  ];
}

function drawEmpty(list, values, { cards, problem }) {
  const box = find("#empty");
  box.hidden = cards.length > 0;
  const [title, text] = problem ? ["This cannot be shown", withCode(problem)] : whyEmpty(list, values);
  fill(box, make("h2", {}, title), make("p", {}, text));
}

function whyEmpty(list, values) {
  if (!status.is_built) {
    const advice = withCode("Add data, as with `crawl folder PHOTOS`, and press Build. With no data, Build makes a small demo.");
    return ["Nothing is built yet", advice];
  }
  if (list === "menu") return ["No menu", "No dish is known for this restaurant."];
  if (Object.keys(values).length && status.sizes[list]) return ["Nothing found", "Try other words, or fewer filters."];
  if (!LISTS[list].about) return [`No ${list}`, "The last build has none."];
  return ["Nothing to decide", LISTS[list].needsModel ? "The model's stages found nothing, or have not run yet." : "The last build left nothing here."];
}

function drawPages(values, { total, page_size: size }) {
  pageCount = size ? Math.ceil(total / size) : 1;
  const page = Number(values.page ?? 1);
  const onchange = (event) => narrow({ page: Math.max(1, Math.min(Math.round(event.target.value), pageCount)) });
  fill(find("#pages"), pageCount > 1 && [
    button("Previous", "[", () => turnPage(-1), { disabled: page <= 1 }),
    make("span", {}, make("input", { type: "number", min: 1, max: pageCount, value: page, ariaLabel: "Page", onchange }), ` of ${number(pageCount)}`),
    button("Next", "]", () => turnPage(1), { disabled: page >= pageCount }),
  ]);
}
