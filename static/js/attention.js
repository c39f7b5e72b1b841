// Shows the number waiting in the tab's title, its icon and the app's badge, and raises desktop notifications.
import { find, on } from "./dom.js";
import { closePushed } from "./installed.js";

/** @typedef {{kind: string, tag: string, title: string, body?: string, path: string, sound?: boolean, pushed?: boolean}} Notice */

/** Other tabs get the same notice within this time. */
const CLAIM_MS = 1000;

/** @type {string[]} */
let waitingTags = [];
/** Prompts that only a terminal shows count too. */
let count = 0;
/** @type {Map<string, Notification>} */
const shown = new Map();

export function updateTitle() {
  const page = find("#page")?.dataset.title;
  document.title = `${count ? `(${count}) ` : ""}${page ? `${page} · ` : ""}AgentDisplay`;
  const icon = `/static/icons/${count ? `waiting-${count > 9 ? "more" : count}` : "icon"}.svg`;
  const link = find("link[rel=icon]");
  if (link?.getAttribute("href") !== icon) link?.setAttribute("href", icon);
  const badge = find("#waiting-count");
  if (badge) Object.assign(badge, { hidden: count === 0, textContent: count });
  const offer = find("#notify");
  if (offer) offer.hidden = matchMedia("(pointer: coarse)").matches || !window.isSecureContext || window.Notification?.permission !== "default";
  const failure = find("#desktop-failure");
  if (failure) failure.textContent = desktopFailure();
}

function desktopFailure() {
  if (!window.isSecureContext || !window.Notification) return "This browser offers no notifications to this address.";
  if (Notification.permission === "denied") return "This browser blocks them. Allow notifications in its settings for this site.";
  return localStorage.getItem("agentdisplay.failure") ?? "";
}

/** @param {string} cause */
function noteFailure(cause) {
  if (cause) localStorage.setItem("agentdisplay.failure", `Failed ${new Date().toLocaleString()}: ${cause}`);
  else localStorage.removeItem("agentdisplay.failure");
  updateTitle();
}

function chime() {
  const audio = new AudioContext();
  for (const [index, frequency] of [660, 880].entries()) {
    const start = audio.currentTime + index * 0.12;
    const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio)];
    volume.gain.setValueAtTime(0.15, start).exponentialRampToValueAtTime(0.001, start + 0.4);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
  }
  setTimeout(() => {
    if (audio.state === "suspended") noteFailure("the browser plays no sound until you have clicked in the page.");
    void audio.close();
  }, 700);
}

/** @param {Notice} notice */
function show({ tag, title, body, path, sound }) {
  if (sound) chime();
  if (window.Notification?.permission !== "granted") return;
  shown.get(tag)?.close();
  try {
    const notification = new Notification(title, { body, tag, icon: "/static/icons/icon-192.png" });
    shown.set(tag, notification);
    notification.onshow = () => noteFailure("");
    notification.onerror = () => noteFailure("the system did not show it.");
    notification.onclose = () => shown.get(tag) === notification && shown.delete(tag);
    notification.onclick = () => {
      window.focus();
      const card = document.getElementById(tag);
      if (card) card.focus();
      else location.assign(path);
    };
  } catch (error) {
    noteFailure(String(error)); // phones allow notifications only from a service worker
  }
}

/**
 * Raises a notice in one tab only.
 * @param {Notice} notice
 */
export function raise(notice) {
  if (notice.pushed && document.hidden) return;
  if (!navigator.locks) return show(notice);
  void navigator.locks.request(`${notice.kind} ${notice.tag}`, { ifAvailable: true }, (lock) => {
    if (lock && (!notice.tag.startsWith("gate-") || waitingTags.includes(notice.tag))) show(notice);
    return new Promise((release) => setTimeout(release, CLAIM_MS));
  });
}

/** @param {{id: string}[]} gates All that wait. */
export function setWaiting(gates) {
  waitingTags = gates.map(({ id }) => `gate-${id}`);
  for (const [tag, notification] of shown) {
    if (tag.startsWith("gate-") && !waitingTags.includes(tag) && shown.delete(tag)) notification.close();
  }
  void closePushed(waitingTags);
}

/** @param {number} waiting */
export function setCount(waiting) {
  count = waiting;
  navigator.setAppBadge?.(count).catch(() => undefined); // only an installed app has one
  updateTitle();
}

on("click", "#notify, #test-desktop", async (button) => {
  await window.Notification?.requestPermission();
  if (button.id === "test-desktop") show({ kind: "test", tag: "test", title: "AgentDisplay can reach you here", path: "/", sound: "sound" in button.dataset });
  updateTitle();
});
