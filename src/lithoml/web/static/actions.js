// Requests to the app, and the buttons that make one and then go where its answer says.

export function warn(message) {
  const alert = document.getElementById("alert");
  alert.textContent = message;
  alert.hidden = !message;
}

// Resolves to the response, or throws an error whose message can be shown.
export async function request(url, options = {}) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("lithoml has stopped. Start it again as you did before; your input is kept.");
  });
  if (response.ok || response.status === 422) return response;
  const answer = await response.json().catch(() => ({}));
  throw new Error(answer.detail ?? `That did not work (${response.status} ${response.statusText}).`);
}

// Uploads files, and resolves to their ids.
export async function send(files) {
  const ids = [];
  for (const file of files) {
    const url = `/uploads?name=${encodeURIComponent(file.name)}`;
    ids.push((await (await request(url, { method: "POST", body: file })).json()).id);
  }
  return ids;
}

export function onDrop(take) {
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    take([...event.dataTransfer.files], event.target);
  });
}

// Replaces what an element holds with a piece of a page, and keeps the keyboard's place in it.
export function replace(element, html) {
  const focused = document.activeElement?.id;
  const open = [...element.querySelectorAll("details[open]")].map((each) => each.id);
  const scrolled = [...element.querySelectorAll(".scroll")].map((each) => each.scrollLeft);
  element.innerHTML = html;
  for (const id of open) document.getElementById(id)?.setAttribute("open", "");
  element.querySelectorAll(".scroll").forEach((each, i) => { each.scrollLeft = scrolled[i] ?? 0; });
  return () => focused && document.getElementById(focused)?.focus();
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-post]");
  if (!button || (button.dataset.confirm && !confirm(button.dataset.confirm))) return;
  button.disabled = true;
  try {
    const response = await request(button.dataset.post, { method: "POST" });
    if (response.ok) {
      location.assign((await response.json()).location);
    } else {
      const form = new DOMParser().parseFromString(await response.text(), "text/html");
      warn(form.querySelector(".error").textContent);
    }
  } catch (error) {
    warn(error.message);
  }
  button.disabled = false;
});
