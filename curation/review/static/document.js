// The page, PDF or picture beside a menu. It follows the cursor.

import { address, get, photoAddress } from "./api.js";
import { counted, fill, find, make, number } from "./dom.js";
import * as grid from "./grid.js";

const box = find("#document");
const sheet = make("div", { className: "sheet", tabIndex: 0, role: "region", ariaLabel: "The document" });
const chooser = make("select", { ariaLabel: "Read from", onchange: () => show(chooser.value) });
const note = make("p", { className: "soft" });
box.append(chooser, note, sheet);
let restaurant, urls = [], shown = null, followed = null;

export function drawDocuments(id, addresses) {
  [restaurant, urls, shown, followed] = [id, addresses, null, null];
  box.hidden = !urls.length;
  chooser.hidden = urls.length < 2;
  fill(chooser, urls.map((url) => make("option", { value: url }, url)));
  if (urls.length) show(urls[0]);
  else fill(sheet);
}

async function show(url) {
  const mine = (shown = { url });
  chooser.value = url;
  fill(note);
  fill(sheet, message("Loading…"));
  const { rows, pages, problem } = await get("document", { restaurant, url }).catch((error) => ({ problem: error.message }));
  if (shown !== mine) return;
  if (rows) {
    mine.lines = rows.map((row) => ({ dishes: row.dishes ?? [], element: rowOf(row) }));
    fill(sheet, rows.length ? mine.lines.map(({ element }) => element) : message("This page has no text."));
    markLine();
  } else if (pages) {
    fill(sheet, Array.from({ length: pages }, (_, page) => printedPage(url, page)));
    fill(note, pages > 1 && `${counted(pages, "page")}. `, "Click to enlarge.");
  } else fill(sheet, message(problem ?? "No crawl holds this document."));
}

const message = (text) => make("p", { className: "message soft" }, text);

function rowOf({ picture, text, look, dishes, repeats }) {
  if (picture) return make("img", { className: "photo", alt: "", loading: "lazy", src: photoAddress(picture) });
  const onclick = () => grid.moveTo(grid.cards().findIndex((card) => dishes.includes(card.dish_id)));
  return make("p", { dir: "auto", className: `${look} ${dishes.length ? "read" : repeats ? "repeats" : ""}`, onclick }, text);
}

function printedPage(url, page) {
  const src = address("document/page", { restaurant, url, number: page });
  return make("img", { className: "print", alt: `Page ${page + 1}`, loading: "lazy", src, onclick: zoom });
}

// What was clicked stays under the pointer.
function zoom({ target, clientX, clientY }) {
  const before = target.getBoundingClientRect();
  target.classList.toggle("zoomed");
  const after = target.getBoundingClientRect(), scale = after.width / before.width;
  sheet.scrollBy(after.left + (clientX - before.left) * scale - clientX, after.top + (clientY - before.top) * scale - clientY);
}

sheet.onkeydown = ({ key }) => {
  if (key !== "Enter") return;
  const { left: clientX, top: clientY } = sheet.getBoundingClientRect();
  const target = [...sheet.querySelectorAll(".print")].find((page) => page.getBoundingClientRect().bottom > clientY + sheet.clientHeight / 4);
  if (target) zoom({ target, clientX, clientY });
};

function markLine() {
  if (!shown?.lines) return;
  const card = grid.current(), own = shown.lines.filter(({ dishes }) => dishes.includes(card?.dish_id));
  // A dish that two menus list has two cards, and may have two lines.
  const earlier = grid.cards().slice(0, grid.cursorPosition()).filter((each) => each.dish_id === card.dish_id);
  const line = (own[earlier.length] ?? own[0])?.element;
  sheet.querySelector(".current")?.classList.remove("current");
  line?.classList.add("current");
  if (line) sheet.scrollTop = line.offsetTop - sheet.clientHeight / 4;
  const count = new Set(shown.lines.flatMap(({ dishes }) => dishes)).size;
  fill(note, `The page's text. Dishes marked: ${number(count)}. `, card && !line && make("span", { className: "lost" }, "This one is not among them."));
}

grid.events.addEventListener("change", () => {
  const card = grid.current(), here = card && `${grid.cursorPosition()} ${card.dish_id}`;
  if (box.hidden || !card || here === followed) return;
  followed = here;
  const isHere = shown.lines?.some(({ dishes }) => dishes.includes(card.dish_id));
  if (!isHere && card.document !== shown.url && urls.includes(card.document)) show(card.document);
  else markLine();
});
