// The side bar, the notices and the build's progress, which follow the server's state.

import { get, post } from "./api.js";
import { fill, find, make, number, say, withCode } from "./dom.js";
import { LISTS, link, place } from "./lists.js";

const POLL_MS = 1500;
export const status = {};
export const events = new EventTarget(); // "version" for a new build, and "decisions" for a changed file.
let asked = 0;

export const listsOnShow = () => Object.keys(LISTS).filter((list) => !LISTS[list].needsModel || status.has_model || status.sizes?.[list]);

export async function check() {
  const before = { ...status }, turn = ++asked;
  const now = await get("state").catch((error) => ({ problem: error.message }));
  if (turn !== asked || JSON.stringify({ ...before, ...now }) === JSON.stringify(before)) return;
  Object.assign(status, now);
  fill(find("#notices"), [status.problem, ...(status.notices ?? [])].map((text) => text && make("p", { className: "notice" }, withCode(text))));
  if (!status.sizes) return;
  drawLists();
  drawBuild(before.build?.status);
  const changed = ["version", "decisions"].find((key) => before[key] !== status[key]);
  if (changed) events.dispatchEvent(new Event(changed));
}

export async function watch() {
  if (!document.hidden || !status.version) await check();
  setTimeout(watch, POLL_MS);
}

export async function startBuild() {
  await post("build").catch((error) => say(error.message, true));
  await check();
}

export function drawLists() {
  const here = place().list === "menu" ? "restaurants" : place().list;
  const links = listsOnShow().map((list, position, all) => [
    (!position || LISTS[list].about && !LISTS[all[position - 1]].about) && make("b", {}, position ? "To decide" : "Browse"),
    make("a", { href: link(list), ariaCurrent: list === here ? "page" : null, title: `Key ${(position + 1) % 10}` },
      LISTS[list].title, make("small", {}, number(status.sizes[list]))),
  ]);
  fill(find("#lists"), links);
  const bar = find("#lists"); // On a phone it scrolls sideways.
  bar.scrollLeft = (bar.querySelector("[aria-current]")?.offsetLeft ?? 0) - bar.clientWidth / 3;
  find("#workspace").textContent = status.name;
}

function drawBuild(earlier) {
  const { status: state, stages, total, lines } = status.build;
  const isWanted = status.needs_build || !status.is_built;
  const standing = status.pending ? `${number(status.pending)} pending` : isWanted ? "Needs a build" : "Nothing pending";
  // The progress box scrolls out of sight.
  find("#pending").textContent = state === "running" ? `Building, ${stages.length} of ${total}` : standing;
  Object.assign(find("#build"), { disabled: state === "running", className: isWanted ? "primary" : "" });
  const box = find("#progress");
  box.hidden = state === "idle" || state === "done";
  if (state !== earlier) box.open = state === "failed";
  if (state === "done" && earlier === "running") say("The build is done.");
  if (state === "failed" && earlier === "running") say("The build failed. Its output is at the top of the page.", true);
  const stage = stages.at(-1) ?? "starting";
  find("#progress-text").textContent = state === "failed" ? `The build failed${stages.length ? ` at ${stage}` : ""}` : `Building: ${stage} (${stages.length} of ${total})`;
  Object.assign(box.querySelector("progress"), { max: Math.max(total, 1), value: Math.max(stages.length - 0.5, 0) });
  box.querySelector("pre").textContent = lines.slice(-12).join("\n");
}
