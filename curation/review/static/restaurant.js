// A restaurant's page: what its crawl found, and the document that its menu was read from.

import { address, get } from "./api.js";
import { pendingOf } from "./cards.js";
import { counted, fill, find, foreign, make } from "./dom.js";
import { link } from "./lists.js";

export function restaurantHeading({ restaurant, findings }) {
  const within = { restaurant: restaurant.restaurant_id };
  const facts = [restaurant.address, restaurant.website, restaurant.found_by && `found by ${restaurant.found_by}`];
  const more = restaurant.document_count - findings.read.length;
  return [
    make("h1", {}, foreign(restaurant.name)),
    make("p", { className: "soft" }, facts.filter(Boolean).map((fact) => [foreign(fact), " · "]),
      make("a", { href: link("dishes", within) }, counted(restaurant.dishes, "dish", "dishes")), " · ",
      make("a", { href: link("photos", within) }, counted(restaurant.photos, "photo")), " ", pendingOf(restaurant)),
    findings.why_not && make("p", { className: "notice" }, findings.why_not),
    make("ul", {},
      findings.read.map(([url, result]) => make("li", {}, foreign(url), `: ${result}`)),
      more > 0 && make("li", {}, `${counted(more, findings.read.length ? "other document" : "document")} read`),
      findings.turned_down && make("li", {}, `Turned down: ${findings.turned_down}`)),
  ];
}

export function drawDocuments(restaurant, urls) {
  const box = find("#document");
  box.hidden = !urls.length;
  if (box.hidden) return fill(box);
  const sheet = make("div", { className: "sheet" });
  const chooser = make("select", { ariaLabel: "Read from" }, urls.map((url) => make("option", { value: url }, url)));
  chooser.onchange = async () => {
    const url = chooser.value;
    const { format, pages } = await get("document", { restaurant, url }).catch(() => ({ pages: 0 }));
    if (chooser.value !== url) return;
    const sources = Array.from({ length: pages }, (_, number) => address("document/page", { restaurant, url, number }));
    fill(sheet, pages ? sources.map(format === "page" ? storedPage : storedPicture) : make("p", { className: "soft" }, "No crawl holds this document."));
  };
  fill(box, chooser, sheet);
  chooser.onchange();
}

function storedPage(src) {
  const frame = make("iframe", { title: "The stored page's text" });
  frame.setAttribute("sandbox", "");
  return Object.assign(frame, { src });
}

function storedPicture(src, number) {
  return make("img", { alt: `Page ${number + 1}`, loading: "lazy", src, onclick: (event) => event.target.classList.toggle("zoomed") });
}
