// A file dropped on the home page is recognised, and the tools that fit it are offered.
import { onDrop, request, send, warn } from "./actions.js";

const offer = document.getElementById("offer");

async function recognise(files) {
  warn("");
  offer.hidden = false;
  offer.textContent = "Reading…";
  try {
    const body = JSON.stringify({ files: await send(files) });
    offer.innerHTML = await (await request("/recognise", { method: "POST", body })).text();
    offer.querySelector("h2").focus();
    history.replaceState(offer.innerHTML, "");
  } catch (error) {
    offer.hidden = true;
    warn(error.message);
  }
}

document.getElementById("file").addEventListener("change", ({ target }) => {
  if (target.files.length) recognise([...target.files]);
});
onDrop(recognise);
// Coming back to this page finds the file still there.
if (history.state) Object.assign(offer, { innerHTML: history.state, hidden: false });
