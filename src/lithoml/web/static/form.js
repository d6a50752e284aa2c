// A tool's form. Every step stays in the page, so going back loses nothing; the server redraws the
// form whenever a change affects how the table is read.
import { onDrop, replace, request, send, warn } from "./actions.js";

const form = document.getElementById("form");
const steps = () => [...form.querySelectorAll(".step")];
let step = 0;
let latestSize = 0;
let typing;
let pending = Promise.resolve();

function values() {
  const found = {};
  for (const [name, value] of new FormData(form)) (found[name] ??= []).push(value);
  return found;
}

// The state rides on the browser's history entry, so a reload or the back button restores it.
function remember() {
  history.replaceState({ values: values(), step }, "", location.pathname);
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
  const isElsewhere = form.querySelector(".error") && !all[step].querySelector(".error");
  form.querySelector("[data-show-error]").hidden = !isElsewhere;
}

function showError() {
  const error = form.querySelector(".error");
  if (!error) return;
  show(steps().indexOf(error.closest(".step")));
  error.closest("details")?.setAttribute("open", "");
  (error.querySelector("button") ?? error.closest(".field").querySelector("[aria-invalid]"))?.focus();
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
  measure();
  if (steps()[step].querySelector(".error")) reveal(steps()[step].querySelector(".error"));
}

function reveal(error) {
  error.closest("details")?.setAttribute("open", "");
  error.scrollIntoView({ block: "nearest" });
}

// Says how many formulas the templates make, as they are typed.
async function measure() {
  if (!document.getElementById("size")) return;
  const ticket = ++latestSize;
  const answer = await post("size", values()).then((response) => response.json(), () => ({}));
  if (ticket === latestSize) document.getElementById("size").textContent = answer.text ?? "";
}

function upload(zone, files) {
  const { field, table, many } = zone.dataset;
  if (many === undefined && files.length > 1) return warn("This box takes one file at a time.");
  queue("Reading…", async () => {
    const ids = await send(files);
    const state = values();
    state[field] = many === undefined ? ids : [...(state[field] ?? []), ...ids];
    // Corrections made to another table do not carry over.
    for (const input of many === undefined ? form.querySelectorAll(`[data-corrects=${table}] [name]`) : []) {
      delete state[input.name];
    }
    const isMain = table === "table" && many === undefined;
    if (isMain) delete state.example;
    // Melts in the old file's own sheet go with it.
    for (const input of isMain && !state.melts ? form.querySelectorAll("[data-corrects=melts] [name]") : []) {
      delete state[input.name];
    }
    const needsModel = form.querySelector("[data-field=model]")?.closest(".step") === steps()[0] && !state.model;
    if (isMain && !needsModel) step = 1;
    await redraw(state);
    if (isMain) steps()[step].focus({ preventScroll: true });
    showError();
  });
}

form.addEventListener("change", ({ target }) => {
  if (target.type === "file") upload(target.closest(".drop"), [...target.files]);
  else if (target.matches("[data-refresh]")) queue("Reading…", () => redraw());
  remember();
});

form.addEventListener("input", ({ target, inputType }) => {
  clearTimeout(typing);
  typing = setTimeout(remember, 300);  // Browsers limit how often the history may be written.
  if (["inputs", "step"].includes(target.name)) measure();
  if (target.matches("[data-paste]") && (inputType === "insertFromPaste" || /\n./.test(target.value))) {
    upload(target.closest(".drop"), [new File([target.value], "pasted cells.txt")]);
    target.value = "";
  }
});

// Several columns of a spreadsheet, pasted where formulas are typed, are a table.
form.addEventListener("paste", (event) => {
  const cells = event.clipboardData.getData("text/plain");
  const zone = form.querySelector("[data-field=files]");
  if (!zone || !event.target.matches("[name=inputs]") || !/\S\t+\S/.test(cells)) return;
  event.preventDefault();
  upload(zone, [new File([cells], "pasted cells.txt")]);
});

form.addEventListener("click", ({ target }) => {
  const { step: to, move, tick, remove, mend, line, asks, insert } = target.dataset;
  if (to || move) {
    show(to ? Number(to) : step + Number(move));
    steps()[step].focus({ preventScroll: true });
    scrollTo(0, 0);
  } else if (tick) {
    for (const box of target.closest(".ticks").querySelectorAll("[type=checkbox]")) {
      box.checked = tick === "all";
    }
  } else if (mend) {
    queue("Reading…", async () => {
      await redraw({ ...values(), mend: [mend, target.value] });
      steps()[step].focus({ preventScroll: true });
    });
  } else if (line || insert) {
    const box = form.elements.inputs;
    if (asks && !box.value.trim()) {
      for (const tool of form.querySelectorAll("[name=with]")) tool.checked = asks.split(" ").includes(tool.value);
    }
    if (line) box.value = `${box.value.trim()}\n${line}`.trim();
    else box.setRangeText(insert, box.selectionStart, box.selectionEnd, "end");
    box.focus();
    measure();
  } else if ("showError" in target.dataset) {
    showError();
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
    measure();
  });
});

// A file dropped beside the boxes goes to one in view that has room for its kind, and replaces nothing.
onDrop((files, target) => {
  const isModel = files[0].name.toLowerCase().endsWith(".lithoml");
  const hasRoom = (zone) => "models" in zone.dataset === isModel && ("many" in zone.dataset || !zone.querySelector("[type=hidden]"));
  const zone = target.closest?.(".drop") ?? [...steps()[step].querySelectorAll(".drop")].find(hasRoom);
  zone?.closest("details")?.setAttribute("open", "");
  if (zone) upload(zone, files);
  else warn("No box here has room for that file. To replace one, drop it on that file's own box.");
});

if (history.state) {
  const saved = history.state;
  step = saved.step;
  queue("Reading…", () => redraw(saved.values));
} else {
  show(location.search.match(/[?&](file|data)=/) ? 1 : 0);
  showError();
  remember();
  measure();
}
