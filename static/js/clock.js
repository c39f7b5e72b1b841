// Keeps every <time data-form> current, in the reader's own zone and language.
import { findAll } from "./dom.js";

/** How far the host's clock is ahead of this device's. */
let skew = 0;

/** @param {number} hostNow */
export function setHostTime(hostNow) {
  skew = Math.abs(hostNow - Date.now()) > 1500 ? hostNow - Date.now() : 0;
}

const timeOfDay = new Intl.DateTimeFormat(undefined, { hour: "numeric", minute: "2-digit" });
const dayAndTime = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const DAY_SECONDS = 86400;

/** @param {number} seconds */
function span(seconds) {
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes < 1) return `${Math.max(0, Math.floor(seconds))} s`;
  if (hours < 1) return `${minutes} min`;
  if (hours < 10 && minutes % 60) return `${hours} h ${minutes % 60} min`;
  return hours < 48 ? `${hours} h` : `${Math.floor(hours / 24)} days`;
}

/** @type {Record<string, (at: Date, secondsAgo: number) => string>} */
const forms = {
  for: (_at, ago) => span(ago),
  in: (_at, ago) => span(-ago),
  ago: (at, ago) => (ago < 60 ? "just now" : ago < 7 * DAY_SECONDS ? `${span(ago)} ago` : day.format(at)),
  clock(at, ago) {
    if (at.toDateString() === new Date().toDateString()) return timeOfDay.format(at);
    return (ago < 300 * DAY_SECONDS ? dayAndTime : day).format(at);
  },
  countdown(_at, ago) {
    const left = Math.max(0, Math.ceil(-ago));
    return `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  },
};

/** @param {ParentNode} [root] */
export function tick(root = document) {
  for (const element of findAll("time[data-form]", root)) {
    const at = new Date(element.getAttribute("datetime") ?? "");
    const text = forms[element.dataset.form ?? ""](at, (Date.now() + skew - at.getTime()) / 1000);
    if (element.textContent !== text) element.textContent = text;
  }
}

setInterval(() => document.hidden || tick(), 1000);
