// The entry point of every page but the pairing one.
import "./shortcuts.js";
import { toast } from "./actions.js";
import { notify, setWaiting } from "./attention.js";
import { setHostTime } from "./clock.js";
import { find } from "./dom.js";
import { adoptKeyFromAddress } from "./key.js";
import { noteChange, showFirst } from "./page.js";
import { connect } from "./stream.js";

/** @param {{id: number, subject: string}} alert */
function raise({ id, subject }) {
  toast(subject, true);
  notify("AgentDisplay", subject, `alert-${id}`, "/#figures");
}

await adoptKeyFromAddress();
showFirst();
connect({
  event(name, data) {
    if (name === "gates") setWaiting(/** @type {Parameters<typeof setWaiting>[0]} */ (data));
    else if (name === "change") noteChange(/** @type {Parameters<typeof noteChange>[0]} */ (data));
    else if (name === "alert") raise(/** @type {Parameters<typeof raise>[0]} */ (data));
    else if (name === "ping") setHostTime(/** @type {{now: number}} */ (data).now);
  },
  connection(connected) {
    find("#offline")?.toggleAttribute("hidden", connected);
    document.body.dataset.connection = connected ? "live" : "lost";
  },
});
