// A result's page. What the user has asked to see is the query of its address.
import { replace, request, warn } from "./actions.js";

const byId = (id) => document.getElementById(id);
const { source } = byId("result").dataset;
const view = new URLSearchParams(location.search);
const PLOTTED = ["search", "filter", "x", "y", "colour"];
const plotQuery = () => new URLSearchParams([...view].filter(([name]) => PLOTTED.includes(name)));
let latestRows = 0;
let plotted = null;

function change(changes) {
  for (const [name, value] of Object.entries({ page: "", row: "", ...changes })) {
    view.delete(name);
    for (const each of [value].flat()) if (each !== "" && each !== false) view.append(name, each);
  }
  history.replaceState(null, "", `?${view}`);
  return load();
}

function load() {
  byId("filters").replaceChildren(...view.getAll("filter").map(chip));
  return Promise.all([loadRows(), loadPlot()]).catch((error) => warn(error.message));
}

function chip(text) {
  const remove = Object.assign(document.createElement("button"), { textContent: "×" });
  remove.ariaLabel = `Remove the filter ${text}`;
  remove.onclick = () => {
    byId("filter-column").focus();
    change({ filter: view.getAll("filter").filter((each) => each !== text) });
  };
  const element = Object.assign(document.createElement("span"), { className: "chip" });
  element.append(text, remove);
  return element;
}

function link(within, query) {
  for (const a of within.querySelectorAll("[data-view]")) a.href = `${source}/${a.dataset.view}?${query}`;
}

async function loadRows() {
  const ticket = ++latestRows;
  const html = await (await request(`${source}/rows?${view}`)).text();
  if (ticket !== latestRows) return;
  replace(byId("rows"), html)();
  link(byId("rows"), view);
}

async function loadPlot() {
  const query = String(plotQuery());
  if (query === plotted) return;
  plotted = query;
  const isAsked = view.get("x") && view.get("y");
  const answer = isAsked ? await (await request(`${source}/plot?${query}`)).json() : {};
  if (query !== plotted) return;
  Object.assign(byId("plot-error"), { textContent: answer.error ?? "", hidden: !answer.error });
  const figure = byId("plot");
  figure.hidden = !answer.caption;
  if (figure.hidden) return;
  Object.assign(figure.querySelector("img"), { src: `${source}/plot.svg?${query}`, alt: answer.caption });
  figure.querySelector(".plot").style.setProperty("--width", `${answer.width * 1.3}px`);
  figure.querySelector("figcaption span").textContent = answer.caption;
  link(figure, query);
}

// The server knows the points, so that a figure may have any number of them.
function tellPoints(plot) {
  const tip = Object.assign(document.createElement("span"), { className: "tip", hidden: true });
  let wanted = null;
  let isAsking = false;
  plot.append(tip);

  async function pointAt({ clientX, clientY }) {
    const { left, top, width, height } = plot.querySelector("img").getBoundingClientRect();
    const query = plot.dataset.figure ? new URLSearchParams({ figure: plot.dataset.figure }) : plotQuery();
    const place = { across: (clientX - left) / width, down: (clientY - top) / height, width, height };
    return (await request(`${source}/point?${query}&${new URLSearchParams(place)}`)).json();
  }

  async function follow(event) {
    wanted = event;
    if (isAsking) return;
    isAsking = true;
    const point = await pointAt(event).catch(() => null);
    isAsking = false;
    tip.hidden = !point || !wanted;
    plot.style.cursor = point?.row == null ? "" : "pointer";
    if (point) {
      const title = point.row === null ? point.name : `${point.name} (row ${point.number})`;
      const values = point.values.filter(([, text]) => text !== point.name);
      tip.textContent = [title, ...values.map((pair) => pair.join(": "))].join("\n");
      Object.assign(tip.style, { left: `${point.place[0] * 100}%`, top: `${point.place[1] * 100}%` });
    }
    if (wanted && wanted !== event) follow(wanted);
  }

  plot.addEventListener("pointermove", follow);
  plot.addEventListener("pointerleave", () => { [wanted, tip.hidden] = [null, true]; });
  plot.addEventListener("click", async (event) => {
    const point = await pointAt(event);
    if (point?.row == null) return;
    await change({ row: point.row });
    if (!byId("chosen")) {  // The filters hide it.
      byId("search").value = "";
      await change({ row: point.row, filter: [], search: "" });
    }
    byId("rows").closest("details").open = true;
    byId("chosen")?.focus();
    byId("chosen")?.scrollIntoView({ block: "center" });
  });
}

function addFilter(text) {
  return change({ filter: [...new Set([...view.getAll("filter"), text])] });
}

let typing;
byId("search").value = view.get("search") ?? "";
byId("search").addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  typing = setTimeout(change, 250, { search: target.value });
});
byId("filter-column").addEventListener("change", async ({ target }) => {
  const query = new URLSearchParams({ column: target.value });
  const values = target.value ? await (await request(`${source}/values?${query}`)).json() : [];
  byId("filter-values").replaceChildren(...values.map((value) => new Option(value)));
});
byId("new-filter").addEventListener("submit", (event) => {
  event.preventDefault();
  const parts = ["column", "relation", "value"].map((part) => byId(`filter-${part}`).value);
  if (!parts[0]) return document.activeElement.id === "search" || byId("filter-column").focus();
  byId("filter-value").value = byId("filter-column").value = "";
  addFilter(parts.join(" ").trim());
});
for (const name of ["x", "y", "colour", "every_column"]) {
  const control = byId(name);
  if (!control) continue;
  const state = control.type === "checkbox" ? "checked" : "value";
  control[state] = view.get(name) ?? "";
  control.addEventListener("change", () => change({ [name]: control[state], page: view.get("page") ?? "" }));
}
document.addEventListener("click", async ({ target: { dataset } }) => {
  if (dataset.page) change({ page: dataset.page });
  if (dataset.sort) {
    change({ sort: dataset.sort, descending: view.get("sort") === dataset.sort && !view.has("descending") });
  }
  if (dataset.filter) {
    await addFilter(dataset.filter);
    byId("rows").closest("details").open = true;
    byId("rows").querySelector("[tabindex]")?.focus();
  }
});
document.querySelectorAll(".plot").forEach(tellPoints);
load();
