// This tab's key. It lives in sessionStorage, so that trust ends with the tab.

const STORED = "agentdisplay.key";
const HEADER = "X-AgentDisplay-Key";

/** @returns {Record<string, string>} */
export function keyHeaders() {
  const key = sessionStorage.getItem(STORED);
  return key ? { [HEADER]: key } : {};
}

/**
 * Trades the pairing key for one of this tab's own.
 * @param {string} pairingKey
 * @returns {Promise<string>} Why that failed, or "" if it worked.
 */
export async function pair(pairingKey) {
  try {
    const response = await fetch("/pair", { method: "POST", body: JSON.stringify({ key: pairingKey }) });
    /** @type {{key?: string, error?: string}} */
    const reply = await response.json();
    if (reply.key) sessionStorage.setItem(STORED, reply.key);
    return reply.error ?? "";
  } catch {
    return "the computer does not answer";
  }
}

/**
 * Moves a key out of the address bar, before any other request is made.
 * @returns {Promise<boolean>} Whether there was one.
 */
export async function adoptKeyFromAddress() {
  const address = new URL(location.href);
  const fragment = new URLSearchParams(address.hash.slice(1));
  const issued = fragment.get("open"); // by `agentdisplay open`
  const key = issued ?? fragment.get("key") ?? address.searchParams.get("key");
  if (!key) return false;
  address.searchParams.delete("key");
  if (issued || fragment.has("key")) address.hash = "";
  history.replaceState(null, "", address);
  sessionStorage.setItem(STORED, key);
  if (!issued) await pair(key);
  return true;
}

/** Leaves for the pairing page, which comes back here. */
export function requirePairing() {
  sessionStorage.removeItem(STORED);
  const here = location.pathname + location.search;
  location.replace(here === "/" ? "/pair" : `/pair?next=${encodeURIComponent(here)}`);
}
