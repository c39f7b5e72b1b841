// The pairing page.
import { find, on } from "./dom.js";
import { adoptKeyFromAddress, pair } from "./key.js";

function goOn() {
  const next = new URL(new URLSearchParams(location.search).get("next") ?? "/", location.href);
  location.replace(next.origin === location.origin ? next : "/");
}

on("submit", "#pair", async (_form, event) => {
  event.preventDefault();
  const refusal = await pair(/** @type {HTMLInputElement} */ (find("#key")).value);
  const note = find("#refusal");
  if (!refusal) goOn();
  else if (note) note.textContent = `Not paired: ${refusal}.`;
});

if (await adoptKeyFromAddress()) goOn();
