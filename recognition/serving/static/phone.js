// Menus and answers are shown only as text nodes, never as markup.
const byId = (id) => document.getElementById(id);
const SHOWN = 10;
const SURE = 0.5;
const SCOPES = {
  menu: "From the menu that you gave.",
  restaurant: "From this restaurant's menu.",
  nearby: "From the restaurants near you.",
};
let asking = null;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

const isolated = (text) => element("bdi", "", text);
const percent = (share) => (share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

function show(...children) {
  byId("result").replaceChildren(...children);
  byId("result").scrollIntoView({ block: "nearest" });
}

function showProblem(text) {
  const line = element("p", "notice", text[0].toUpperCase() + text.slice(1).replaceAll("; ", ";\n"));
  line.role = "alert";
  show(line);
}

// Without `details`, it is no dish.
function row(name, score, details) {
  const bar = element("progress", "");
  bar.value = score;
  bar.ariaHidden = "true";
  const under = (details ?? []).filter(Boolean).flatMap((text) => [" · ", isolated(text)]).slice(1);
  const label = element("span", "", isolated(name));
  return element("li", details ? "" : "other", label, element("b", "", percent(score)), element("small", "soft", ...under), bar);
}

function showAnswer({ ranking, answer, scope, note, general, not_food, not_on_menu }) {
  const [best] = ranking;
  // "dish" says that all dishes together are likeliest, which the first one need not be.
  const dish = [best.score < SURE ? "Perhaps " : "", isolated(best.dish), not_on_menu > best.score ? ", or not on the menu" : ""];
  const heading = { dish, not_food: ["This does not look like food"], not_on_menu: ["Probably not on the menu"] };
  const rows = ranking.map((guess) => [guess.dish, guess.score, [guess.section, guess.restaurant]]);
  rows.push(...[["Not food", not_food], ["Not on the menu", not_on_menu]].filter(([, score]) => score >= 0.01));
  rows.sort((a, b) => b[1] - a[1]);
  const like = general && scope !== "general" ? ` It looks like ${general.name}.` : "";
  show(
    element("h2", "", ...heading[answer]),
    element("p", "soft", (note ?? SCOPES[scope] ?? "") + like),
    element("ol", "", ...rows.map((each) => row(...each))),
  );
}

function filledForm() {
  const form = new FormData();
  form.append("photo", byId("photo").files[0]);
  form.append("top", SHOWN);
  const menu = byId("menu").files[0] ?? byId("typed").value.trim();
  if (menu) form.append("menu", menu);
  else if (byId("place")) for (const name of ["restaurant", "at"]) form.append(name, byId(name).value);
  return form;
}

async function ask() {
  asking?.abort();
  const token = byId("token")?.value.trim();
  if (byId("token") && !/^[!-~]+$/.test(token)) return showProblem("Enter the server's token first.");
  if (!byId("photo").files.length) return showProblem("Take or choose a photo of the plate first.");
  const body = filledForm();
  const most = Number(byId("form").dataset.mostBytes);
  if ([...body.values()].reduce((sum, value) => sum + (value.size ?? 0), 0) > most) {
    return showProblem(`The files are over ${most / 1e6} MB together.`);
  }
  const { signal } = (asking = new AbortController());
  show(element("p", "soft", body.has("menu") ? "Looking… A new menu can take a minute." : "Looking…"), element("div", "waiting"));
  try {
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    const response = await fetch("predict", { method: "POST", body, headers, signal });
    const answer = await response.json();
    if (response.status === 401) return showProblem("The token is wrong.");
    if (token) sessionStorage.setItem("token", token);
    if (response.ok) showAnswer(answer);
    else showProblem(answer.detail);
  } catch {
    if (!signal.aborted) showProblem("The server did not answer. Check the connection, and try again.");
  }
}

function showChosen(input) {
  const [file] = input.files;
  const [picture, caption] = ["img", "small"].map((tag) => input.parentElement.querySelector(tag));
  caption.textContent = file?.name ?? caption.dataset.empty;
  input.parentElement.classList.toggle("chosen", Boolean(file));
  picture.hidden = true;
  URL.revokeObjectURL(picture.src);
  // Not every browser can show every photo, HEIC above all.
  picture.onload = () => (picture.hidden = false);
  if (file?.type.startsWith("image/")) picture.src = URL.createObjectURL(file);
}

// A menu outranks a place, and a file a typed menu, so what would not count is put away.
function showWhatCounts() {
  const hasFile = byId("menu").files.length > 0;
  byId("no-menu").hidden = !hasFile;
  byId("typing").hidden = hasFile;
  if (byId("place")) byId("place").hidden = hasFile || byId("typed").value.trim() !== "";
}

function locate() {
  navigator.geolocation.getCurrentPosition(
    ({ coords }) => (byId("at").value = `${coords.latitude.toFixed(5)},${coords.longitude.toFixed(5)}`),
    () => showProblem("The browser gave no position. Type one, or the restaurant's name."),
    { enableHighAccuracy: true, timeout: 15000 },
  );
}

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
byId("form").addEventListener("input", showWhatCounts);
for (const input of [byId("photo"), byId("menu")]) {
  input.addEventListener("change", () => {
    asking?.abort();
    byId("result").replaceChildren(element("p", "soft", "The ranking will appear here."));
    showChosen(input);
  });
}
byId("no-menu").addEventListener("click", () => {
  byId("menu").value = "";
  byId("menu").dispatchEvent(new Event("change"));
  showWhatCounts();
});
if (byId("locate")) {
  // Browsers give a position only to https and localhost.
  byId("locate").hidden = !isSecureContext;
  byId("locate").addEventListener("click", locate);
}
if (byId("token")) byId("token").value = sessionStorage.getItem("token") ?? "";
showWhatCounts();
