// One photo at full size, with all that is known of it. The grid's keys work here too.

import { actionButtons } from "./actions.js";
import { frame, pendingOf, pictureOf, proposalOf, titleOf } from "./cards.js";
import { button, fill, find, foreign, make, spaced } from "./dom.js";
import * as grid from "./grid.js";
import { go, link, menuLink, place } from "./lists.js";

const dialog = find("#viewer");
let shown = {};

// A dish without photos opens on its menu, unless it is there already.
export function canOpen() {
  const card = grid.current();
  if (!card || card.is_taken) return false;
  return Boolean(card.kind === "photo" || (card.kind === "dish" && (card.photos || card.rejected)) || (card.restaurant_id && place().list !== "menu"));
}

export function openCurrent() {
  if (!canOpen()) return;
  const card = grid.current();
  if (card.kind === "dish" && (card.photos || card.rejected)) return go("photos", { dish: card.dish_id });
  if (card.kind !== "photo") return location.assign(menuLink(card));
  if (dialog.open) return dialog.close();
  grid.selectAll(false);
  fill(find("#viewer-message"));
  dialog.showModal();
  draw();
}

function draw() {
  const card = grid.current();
  if (!dialog.open) return;
  if (card?.kind !== "photo" || card.is_taken) return dialog.close();
  const id = `${card.picture} ${card.original}`;
  if (shown.id !== id) shown = { id, frame: pictureOf(card, "photos", "large") };
  const linked = (text, href) => text && make("a", { href, onclick: () => dialog.close() }, foreign(text));
  const { about, picture } = card.proposed ?? {}, example = picture && picture !== card.picture && frame(picture);
  const facts = {
    "On the menu": (about || example) && make("div", { className: "proposed" }, example, foreign(about)),
    Dish: card.dish_id && linked(card.name, link("photos", { dish: card.dish_id })),
    Restaurant: linked(card.restaurant, menuLink(card)),
    Rejected: card.reason && [card.meaning ?? spaced(card.reason), " ", !card.original && foreign(card.detail, "soft")],
    Split: card.split && card.split + (card.few_photos_split ? ` (few_photos: ${card.few_photos_split})` : ""),
    "Label source": card.label_source,
    Caption: foreign(card.caption),
    Source: card.crawl,
    File: foreign(card.source),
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
  fill(find("#viewed"), shown.frame, side);
  if (!find("#picker").open) dialog.focus();
}

grid.events.addEventListener("change", draw);
grid.events.addEventListener("open", openCurrent);
dialog.addEventListener("close", () => grid.focus());
