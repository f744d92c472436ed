// How a photo, a dish or a restaurant looks in a grid or on a menu.

import { photoAddress } from "./api.js";
import { counted, foreign, make, spaced } from "./dom.js";
import { menuLink } from "./lists.js";

const DONE = { keep: "Keep", drop: "Drop", takedown: "Take down", move: "Move to", rename: "Rename to", merge: "Merge into" };

const WAYS = { "schema.org": "schema.org", builder: "site builder", state: "script data", text: "page text", pdf: "PDF", ocr: "OCR" };

export const titleOf = (card) => card.name ?? (card.kind === "photo" ? "Untagged" : "No name");
export const wayOf = (readBy) => [...new Set(readBy.split(/[: ]/))].map((way) => WAYS[way] ?? way).join(", ");
export const tag = (text, kind = "") => text && make("span", { className: `tag ${kind}` }, text);

export function frame(id, size, ...labels) {
  const box = make("div", { className: "frame" }, labels);
  const image = make("img", { alt: "", loading: "lazy", draggable: false, onerror: () => image.replaceWith("No picture") });
  image.src = photoAddress(id, size);
  box.prepend(image);
  return box;
}

export function pictureOf(card, list, size = "") {
  if (card.original) {
    return make("div", { className: "pair" }, frame(card.picture, size, tag("Copy", "lost")), frame(card.original, size, tag("Stayed")));
  }
  if (card.picture) return frame(card.picture, size);
  return list !== "menu" && list !== "names" && make("div", { className: "frame blank" }, card.is_taken ? "Not shown" : "No photo");
}

export function textOf(card, list) {
  if (card.is_taken) return [make("div", { className: "text" }, tag("Pending: Take down", "pending"))];
  const onMenu = list === "menu";
  const lines = [
    list !== "matches" && foreign(card.kind === "menu" ? card.restaurant : titleOf(card), "title"),
    list === "names" && card.raw_name && make("span", { className: "soft" }, "was ", foreign(card.raw_name)),
    proposalOf(card),
    foreign(card.proposed?.about, "about"),
    onMenu && foreign(card.description, "soft"),
    card.kind === "menu" && foreign(card.name, "line"),
    !onMenu && ["photo", "dish"].includes(card.kind) && card.restaurant &&
      make("a", { className: "line", tabIndex: -1, href: menuLink(card) }, foreign(card.restaurant)),
    card.kind === "restaurant" && card.website !== card.name && foreign(card.address ?? card.website, "line"),
    list === "ambiguous" && foreign(card.detail, "soft"),
    make("div", { className: "tags" }, factsOf(card, list), pendingOf(card)),
  ];
  return [make("div", { className: "text" }, lines), onMenu && foreign(priceOf(card), "price")];
}

export function pendingOf(card) {
  return card.pending.map(({ action, to }) => make("span", { className: "tag pending" }, `Pending: ${DONE[action]} `, foreign(to)));
}

export function proposalOf(card) {
  if (card.score === undefined) return null;
  const answer = card.finding === "not_food" ? "Not food" : foreign(card.proposed_name);
  return make("span", { className: "proposal" }, "→ ", answer, " ", tag(`${Math.round(card.score * 100)}%`));
}

function factsOf(card, list) {
  const isRejected = card.reason && card.reason !== "too_few_photos";
  const reason = isRejected && Object.assign(tag(spaced(card.reason), "lost"), { title: card.meaning ?? "" });
  if (card.kind === "photo") {
    return [reason, card.split !== "untagged" && tag(card.split), card.label_source === "model" && tag("labelled by the model")];
  }
  return [
    reason,
    card.kind === "restaurant" && tag(card.why_not ? spaced(card.why_not) : counted(card.dishes, "dish", "dishes"), card.why_not && "lost"),
    card.kind === "menu" && [tag(counted(card.dishes, "dish", "dishes")), card.read_by && tag(wayOf(card.read_by))],
    card.photos > 0 && tag(list === "short" ? card.detail : counted(card.photos, "photo")),
    card.rejected > 0 && tag(`${card.rejected} rejected`, "lost"),
    list !== "menu" && card.split !== "reference" && tag(card.split),
  ];
}

function priceOf({ price, currency }) {
  if (price === undefined) return "";
  const digits = Number.isInteger(price) ? 0 : 2;
  return `${price.toLocaleString("en", { minimumFractionDigits: digits })} ${currency ?? ""}`;
}
