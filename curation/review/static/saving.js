// Writing decisions, in the order in which they were made, and taking them back.

import { post } from "./api.js";
import { say } from "./dom.js";

const MOST_REMEMBERED = 200;
// This tab's own changes. They outlive a reload, and a restart of the server.
const history = JSON.parse(sessionStorage.getItem("changes") ?? "[]");
let queue = Promise.resolve();
let waiting = 0;
let unsaved = 0; // Failures in the present run of decisions, which a later "Saved" must not cover up.

export const events = new EventTarget(); // "saved", once nothing is waiting.
export const canUndo = () => history.length > 0 || waiting > 0;

addEventListener("beforeunload", (event) => waiting && event.preventDefault());

function enqueue(work, failure) {
  if (!waiting++) unsaved = 0;
  if (!unsaved) say("Saving…");
  queue = queue
    .then(work)
    .then((text) => waiting === 1 && !unsaved && say(text))
    .catch((error) => {
      unsaved++;
      say(`${failure} ${error.message}`, true);
    })
    .then(() => {
      if (--waiting) return;
      events.dispatchEvent(new Event("saved"));
      sessionStorage.setItem("changes", JSON.stringify(history.slice(-MOST_REMEMBERED)));
    })
    .catch(() => sessionStorage.removeItem("changes")); // It is full.
  return queue;
}

export function save(decisions, label) {
  return enqueue(async () => {
    history.push({ label, change: await post("decisions", decisions) });
    return `Saved: ${label}`;
  }, "Not saved.");
}

export function undo() {
  return enqueue(async () => {
    if (!history.length) return "Nothing to undo.";
    const last = history.pop();
    await post("undo", last.change).catch((error) => {
      // Only a row that someone else has changed stays out of reach for good.
      if (!error.message.includes("cannot be undone")) history.push(last);
      throw error;
    });
    return `Undone: ${last.label}`;
  }, "Not undone.");
}
