// A run's page: its progress while it works, then its table.
import { replace, request, warn } from "./actions.js";

async function watch(running) {
  try {
    const status = await (await request(running.dataset.status)).json();
    if (status.state !== "running") return location.reload();
    const bar = running.querySelector("progress");
    if (status.done) bar.value = status.done / status.total;
    else bar.removeAttribute("value");
    const task = document.getElementById("task");
    if (task.textContent !== `${status.task}…`) task.textContent = `${status.task}…`;
    warn("");
  } catch (error) {
    warn(error.message);
  }
  setTimeout(watch, 400, running);
}

function browse(rows) {
  const query = { page: 0 };
  const search = document.getElementById("search");
  let latest = 0;
  let typing;

  async function load(change) {
    Object.assign(query, { page: 0 }, change);
    const ticket = ++latest;
    try {
      const html = await (await request(`${rows.dataset.source}?${new URLSearchParams(query)}`)).text();
      if (ticket === latest) replace(rows, html)();
    } catch (error) {
      warn(error.message);
    }
  }

  search.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(load, 200, { search: search.value });
  });
  document.getElementById("every")?.addEventListener("change", ({ target }) => {
    load({ every_column: target.checked, page: query.page });
  });
  document.addEventListener("click", ({ target: { dataset } }) => {
    if (dataset.page) load({ page: dataset.page });
    if (dataset.search) load({ search: (search.value = dataset.search) });
    if (dataset.sort) {
      load({ sort: dataset.sort, descending: query.sort === dataset.sort && !query.descending });
    }
  });
  load({});
}

const running = document.getElementById("running");
const rows = document.getElementById("rows");
if (running) watch(running);
if (rows) browse(rows);
