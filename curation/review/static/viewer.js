// One photo at full size, with all that is known of it. The grid's keys work here too.

import { actionButtons } from "./actions.js";
import { frame, pendingOf, proposalOf, titleOf } from "./cards.js";
import { button, fill, find, foreign, make, spaced } from "./dom.js";
import * as grid from "./grid.js";
import { go, link } from "./lists.js";

const dialog = find("#viewer");
let shown = {};

export function openCurrent() {
  const card = grid.current();
  if (!card || card.is_taken) return;
  if (card.kind === "restaurant") return go("menu", { restaurant: card.restaurant_id });
  if (card.kind === "dish") return go("photos", { dish: card.dish_id });
  if (dialog.open) return dialog.close();
  grid.selectAll(false);
  dialog.showModal();
  draw();
}

function draw() {
  const card = grid.current();
  if (!dialog.open) return;
  if (card?.kind !== "photo" || card.is_taken) return dialog.close();
  if (shown.id !== card.picture) shown = { id: card.picture, frame: frame(card.picture, "large") };
  const linked = (text, href) => text && make("a", { href, onclick: () => dialog.close() }, foreign(text));
  const facts = {
    Dish: card.dish_id && linked(card.name, link("photos", { dish: card.dish_id })),
    Restaurant: linked(card.restaurant, link("menu", { restaurant: card.restaurant_id })),
    Rejected: card.reason && [card.meaning ?? spaced(card.reason), " ", foreign(card.detail, "soft")],
    Split: card.split && card.split + (card.few_photos_split ? ` (few_photos: ${card.few_photos_split})` : ""),
    "Label source": card.label_source,
    Caption: foreign(card.caption),
    Source: foreign(card.source),
    Crawl: card.crawl,
    Licence: foreign(card.license ?? "None stated"),
    Credit: foreign(card.attribution),
    Size: card.width && `${card.width} × ${card.height}`,
  };
  const rows = Object.entries(facts).map(([title, value]) => value && make("tr", {}, make("th", {}, title), make("td", {}, value)));
  const side = make("div", {},
    make("h3", {}, foreign(titleOf(card))), make("p", {}, proposalOf(card), " ", pendingOf(card)),
    make("p", { className: "buttons" }, actionButtons()),
    make("p", { className: "buttons" },
      button("Previous", "←", () => grid.step(-1, 0)), button("Next", "→", () => grid.step(1, 0)), button("Close", "", () => dialog.close())),
    make("table", {}, rows), make("code", { className: "id" }, card.photo_id));
  fill(dialog, shown.frame, side);
  if (!find("#picker").open) dialog.focus();
}

grid.events.addEventListener("change", draw);
grid.events.addEventListener("open", openCurrent);
dialog.addEventListener("close", () => grid.focus());
