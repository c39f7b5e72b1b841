// Shows the number waiting in the tab's title and icon, and raises desktop notifications.
import { find, on } from "./dom.js";

/** @typedef {{id: string, projectAlias: string, toolName: string, summary: string, dangerous: boolean}} Gate */

/** @type {Map<string, Notification | undefined> | undefined} */
let announced;

export function updateTitle() {
  const count = announced?.size ?? 0;
  const page = find("#page")?.dataset.title;
  document.title = `${count ? `(${count}) ` : ""}${page ? `${page} · ` : ""}AgentDisplay`;
  const icon = `/static/icons/${count ? `waiting-${count > 9 ? "more" : count}` : "icon"}.svg`;
  const link = find("link[rel=icon]");
  if (link?.getAttribute("href") !== icon) link?.setAttribute("href", icon);
  const badge = find("#waiting-count");
  if (badge) Object.assign(badge, { hidden: count === 0, textContent: count });
  const offer = find("#notify");
  if (offer) offer.hidden = !window.isSecureContext || window.Notification?.permission !== "default";
}

/**
 * @param {string} title
 * @param {string} body
 * @param {string} tag Makes one notification of those that several tabs raise.
 * @param {string} address Where a click leads, unless its target is on this page.
 */
export function notify(title, body, tag, address) {
  if (window.Notification?.permission !== "granted") return undefined;
  try {
    const notification = new Notification(title, { body, tag });
    notification.onclick = () => {
      window.focus();
      const target = document.getElementById(address.split("#")[1]);
      if (target) target.focus();
      else location.assign(address);
    };
    return notification;
  } catch {
    return undefined; // phones allow notifications only from a service worker
  }
}

/** @param {Gate} gate */
function announce({ id, projectAlias, toolName, summary, dangerous }) {
  return notify(`${projectAlias || "An agent"} needs you${dangerous ? ": dangerous" : ""}`, `${toolName}: ${summary}`, id, `/approvals#gate-${id}`);
}

/** @param {Gate[]} gates All that wait. Those that did when the page opened are not news. */
export function setWaiting(gates) {
  const before = announced;
  announced = new Map(gates.map((gate) => [gate.id, before && (before.has(gate.id) ? before.get(gate.id) : announce(gate))]));
  for (const [id, notification] of before ?? []) {
    if (!announced.has(id)) notification?.close();
  }
  updateTitle();
}

on("click", "#notify", async () => {
  await Notification.requestPermission();
  updateTitle();
});
