// What makes the pages an app: the service worker and its notifications.

export function installWorker() {
  // The worker names the page that a tap on a notification leads to.
  if (navigator.serviceWorker) navigator.serviceWorker.onmessage = ({ data }) => location.assign(data);
  // It fails where the certificate is not trusted. Turning notifications on then says so.
  if (location.protocol === "https:") navigator.serviceWorker?.register("/static/worker.js", { scope: "/" }).catch(() => undefined);
}

/**
 * Takes down the pushed notifications of requests that have ended.
 * @param {string[]} tags Those of the requests that wait.
 */
export async function closePushed(tags) {
  for (const notification of (await (await navigator.serviceWorker?.getRegistration())?.getNotifications?.()) ?? []) {
    if (notification.tag.startsWith("gate-") && !tags.includes(notification.tag)) notification.close();
  }
}
