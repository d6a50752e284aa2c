// Follows a job until there is something new to show.
import { request, warn } from "./actions.js";

async function watch(running) {
  try {
    const status = await (await request(running.dataset.status)).json();
    if (status.state !== "running" || status.answered) return location.reload();
    const bar = running.querySelector("progress");
    if (status.done && status.total) bar.value = status.done / status.total;
    else bar.removeAttribute("value");
    const task = document.getElementById("task");
    if (task.textContent !== `${status.task}…`) task.textContent = `${status.task}…`;
    warn("");
  } catch (error) {
    warn(error.message);
  }
  setTimeout(watch, 300, running);
}

const running = document.getElementById("running");
if (running) watch(running);
