// The head of a restaurant's page: its facts, and what its crawl found.

import { pendingOf } from "./cards.js";
import { counted, foreign, make, withCode } from "./dom.js";
import { link } from "./lists.js";

let showsFindings = matchMedia("(min-width: 52rem)").matches; // A phone needs the room for the menu.

export function restaurantHeading({ restaurant, findings }) {
  const within = { restaurant: restaurant.restaurant_id };
  const facts = [restaurant.address, restaurant.website !== restaurant.name && restaurant.website, restaurant.found_by && `found by ${restaurant.found_by}`];
  const more = restaurant.document_count - findings.read.length;
  const found = [
    ...findings.read.map(([url, result]) => [foreign(url), `: ${result}`]),
    more > 0 && `${counted(more, findings.read.length ? "other document" : "document")} read`,
    findings.turned_down && `Turned down: ${findings.turned_down}`,
  ].filter(Boolean);
  const ontoggle = ({ target }) => (showsFindings = target.open);
  return [
    make("h1", {}, foreign(restaurant.name)),
    make("p", { className: "soft" }, facts.filter(Boolean).map((fact) => [foreign(fact), " · "]),
      make("a", { href: link("dishes", within) }, counted(restaurant.dishes, "dish", "dishes")), " · ",
      make("a", { href: link("photos", within) }, counted(restaurant.photos, "photo")), " ", pendingOf(restaurant)),
    findings.why_not && make("p", { className: "notice" }, withCode(findings.why_not)),
    found.length > 0 && make("details", { open: showsFindings, ontoggle },
      make("summary", {}, "What its crawl found"), make("ul", {}, found.map((line) => make("li", {}, line)))),
  ];
}
