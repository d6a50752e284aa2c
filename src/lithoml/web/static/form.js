// A tool's form. Every step stays in the page, so going back loses nothing; the server redraws the
// form whenever a change affects how the table is read.
import { replace, request, warn } from "./actions.js";

const form = document.getElementById("form");
const steps = () => [...form.querySelectorAll(".step")];
let step = 0;
let pending = Promise.resolve();

function values() {
  const found = {};
  for (const [name, value] of new FormData(form)) (found[name] ??= []).push(value);
  return found;
}

// The state rides on the browser's history entry, so a reload or the back button restores it.
function remember() {
  history.replaceState({ values: values(), step }, "");
}

function show(wanted) {
  const all = steps();
  step = Math.max(0, Math.min(wanted, all.length - 1));
  all.forEach((section, i) => { section.hidden = i !== step; });
  form.querySelectorAll("[data-step]").forEach((button, i) => {
    button.ariaCurrent = i === step ? "step" : null;
  });
  form.querySelector("[data-move='-1']").hidden = step === 0;
  form.querySelector("[data-move='1']").hidden = step === all.length - 1;
}

function showError() {
  const error = form.querySelector(".error");
  if (!error) return;
  show(steps().indexOf(error.closest(".step")));
  error.closest("details")?.setAttribute("open", "");
  error.closest(".field").querySelector("[aria-invalid]")?.focus();
  error.scrollIntoView({ block: "center" });
}

// Requests go one after another, so that each sees what the one before it left.
function queue(label, work) {
  pending = pending.then(async () => {
    form.ariaBusy = "true";
    document.getElementById("busy").textContent = label;
    warn("");
    await work().catch((error) => warn(error.message));
    form.ariaBusy = null;
    document.getElementById("busy").textContent = "";
  });
}

function post(action, state) {
  return request(`${form.dataset.tool}/${action}`, { method: "POST", body: JSON.stringify(state) });
}

async function redraw(state) {
  let sent, html;
  do {  // Ask again if the user went on typing meanwhile.
    sent = JSON.stringify(values());
    html = await (await post("form", state ?? JSON.parse(sent))).text();
  } while (!state && sent !== JSON.stringify(values()));
  const refocus = replace(form, html);
  show(step);
  refocus();
  remember();
}

function upload(zone, files) {
  const { field, many } = zone.dataset;
  queue("Reading…", async () => {
    const ids = [];
    for (const file of many === undefined ? files.slice(0, 1) : files) {
      const url = `/uploads?name=${encodeURIComponent(file.name)}`;
      ids.push((await (await request(url, { method: "POST", body: file })).json()).id);
    }
    const state = values();
    state[field] = many === undefined ? ids : [...(state[field] ?? []), ...ids];
    if (field === "file") {  // Corrections made to another table do not carry over.
      for (const input of form.querySelectorAll("[data-refresh][name]")) delete state[input.name];
      delete state.example;
      step = 1;
    }
    await redraw(state);
    if (field === "file") steps()[step].focus({ preventScroll: true });
    showError();
  });
}

form.addEventListener("change", ({ target }) => {
  if (target.type === "file") upload(target.closest(".drop"), [...target.files]);
  else if (target.matches("[data-refresh]")) queue("Reading…", () => redraw());
  remember();
});

form.addEventListener("input", ({ target, inputType }) => {
  if (target.matches("[data-paste]") && (inputType === "insertFromPaste" || /\n./.test(target.value))) {
    upload(target.closest(".drop"), [new File([target.value], "pasted cells.txt")]);
    target.value = "";
  }
});

// Several columns of a spreadsheet, pasted where formulas are typed, are a table.
form.addEventListener("paste", (event) => {
  const cells = event.clipboardData.getData("text/plain");
  const zone = form.querySelector(".drop[data-many]");
  if (!zone || !event.target.matches(".formulas textarea") || !/\S\t+\S/.test(cells)) return;
  event.preventDefault();
  upload(zone, [new File([cells], "pasted cells.txt")]);
});

form.addEventListener("click", ({ target }) => {
  const { step: to, move, tick, remove } = target.dataset;
  if (to || move) {
    show(to ? Number(to) : step + Number(move));
    steps()[step].focus({ preventScroll: true });
    scrollTo(0, 0);
  } else if (tick) {
    for (const box of target.closest(".checklist").querySelectorAll("[type=checkbox]")) {
      box.checked = tick === "all";
    }
  } else if (remove !== undefined) {
    target.closest(".chip").remove();
    queue("Reading…", () => redraw());
  } else {
    return;
  }
  remember();
});

// Enter in a correction applies it; it should not start the run.
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("input[data-refresh]:not([type=file])")) {
    event.preventDefault();
    queue("Reading…", () => redraw());
  }
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (form.dataset.starting) return;
  form.dataset.starting = "yes";
  queue("Starting…", async () => {
    remember();
    const response = await post("runs", values()).finally(() => delete form.dataset.starting);
    if (response.ok) return location.assign((await response.json()).location);
    replace(form, await response.text());
    show(step);
    showError();
  });
});

// A file dropped anywhere on the page goes to the nearest zone, or to the step's last.
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const zone = event.target.closest(".drop") ?? [...steps()[0].querySelectorAll(".drop")].pop();
  if (zone) upload(zone, [...event.dataTransfer.files]);
});

if (history.state) {
  const saved = history.state;
  step = saved.step;
  queue("Reading…", () => redraw(saved.values));
} else {
  show(0);
  showError();
}
