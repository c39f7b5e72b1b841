// The entry point of every page but the pairing one.
import "./board.js";
import "./compose.js";
import "./passkey.js";
import "./shortcuts.js";
import { toast } from "./actions.js";
import { raise, setCount, setWaiting } from "./attention.js";
import { noteNews } from "./bluetooth.js";
import { setHostTime } from "./clock.js";
import { find } from "./dom.js";
import { installWorker } from "./installed.js";
import { adoptKeyFromAddress, hasKey, resume } from "./key.js";
import { noteChange, refresh, showFirst } from "./page.js";
import { reportLooking } from "./push.js";
import { connect } from "./stream.js";

/** @param {import("./attention.js").Notice} notice */
function announce(notice) {
  if (notice.kind === "paired") toast(`${notice.title}: ${notice.body}`, true);
  raise(notice);
}

/** @param {{now: number, device?: boolean}} ping */
function answerPing({ now, device }) {
  setHostTime(now);
  if (device && !document.hidden) reportLooking();
}

await adoptKeyFromAddress();
if (!hasKey() && !find("#page")) await resume();
showFirst();
installWorker();
connect({
  event(name, data) {
    if (name === "change") noteNews();
    if (name === "gates") setWaiting(/** @type {Parameters<typeof setWaiting>[0]} */ (data));
    else if (name === "waiting") setCount(/** @type {number} */ (data));
    else if (name === "change") noteChange(/** @type {Parameters<typeof noteChange>[0]} */ (data));
    else if (name === "notice") announce(/** @type {Parameters<typeof announce>[0]} */ (data));
    else if (name === "alert") toast(/** @type {{subject: string}} */ (data).subject, true);
    else if (name === "ping") answerPing(/** @type {Parameters<typeof answerPing>[0]} */ (data));
    else if (name === "forbidden") void refresh(); // which replaces the data with the reason
  },
  connection(connected) {
    find("#offline")?.toggleAttribute("hidden", connected);
    document.body.dataset.connection = connected ? "live" : "lost";
  },
});
