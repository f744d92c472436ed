// Joins the parts, and starts them.

import { actionButtons } from "./actions.js";
import { button, fill, find } from "./dom.js";
import * as grid from "./grid.js";
import { onKey, showKeys } from "./keys.js";
import { load, turnPage } from "./page.js";
import * as saving from "./saving.js";
import * as status from "./status.js";
import { canOpen, openCurrent } from "./viewer.js";

function drawActions() {
  const count = grid.selectedCount();
  fill(find("#actions"),
    count ? button(`${count} selected ×`, "", () => grid.selectAll(false), { className: "plain" }) : canOpen() && button("Open", "↵", openCurrent),
    actionButtons());
}

grid.events.addEventListener("change", drawActions);
grid.events.addEventListener("edge", ({ detail }) => turnPage(detail, detail < 0 ? -1 : 0));
saving.events.addEventListener("saved", () => (drawActions(), status.check()));
status.events.addEventListener("version", load);
status.events.addEventListener("decisions", load);
addEventListener("hashchange", load);
addEventListener("keydown", onKey);
find("#build").onclick = status.startBuild;
find("#show-keys").onclick = showKeys;
status.watch();
