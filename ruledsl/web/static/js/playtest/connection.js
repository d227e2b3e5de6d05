// Talks to a table's server with the key in this page's link, and carries on through any break.

import { byId, capital } from "../dom.js";

/** Longer than the server holds a request, so only a dead connection lasts this long. */
const PATIENCE = 30_000;
const PATIENCE_TO_SEND = 8000;
const RETRY = 700;
const LAZY = 3000;
const LOST = "The table is not answering. Nothing is lost, and this page keeps trying.";

export const key = new URLSearchParams(location.hash.slice(1)).get("key")?.replace(/[^\w-]/g, "") ?? "";
addEventListener("hashchange", () => location.reload());

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export function warn(message) {
  if (byId("trouble").textContent !== message) byId("trouble").textContent = message;
  byId("trouble").hidden = !message;
}

/** The status is 0 if the table was not reached. */
export async function request(route, body, stop = new AbortController()) {
  const timer = setTimeout(() => stop.abort(), body ? PATIENCE_TO_SEND : PATIENCE);
  try {
    const response = await fetch(`api/${route}`, {
      method: body ? "POST" : "GET",
      headers: { "X-Ruledsl-Key": key, "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
      signal: stop.signal,
    });
    if (response.status < 500) return { ...(response.status === 204 ? {} : await response.json()), status: response.status };
  } catch {
    // Reported below.
  } finally {
    clearTimeout(timer);
  }
  return { status: 0, error: LOST };
}

/** Sends until the table answers, which is safe as it takes nothing twice. Gives why it refused, if it did. */
export async function send(action, terms) {
  for (;;) {
    const { status, error } = await request("act", { do: action, ...terms });
    if (status !== 0 && status !== 429) return status === 200 ? null : { late: status === 409, message: capital(error) };
    await pause(RETRY);
  }
}

/** Calls `draw` with each new state. One request is out at a time, so they cannot come out of order. */
export async function follow(draw) {
  let [seen, trouble, connected] = ["", "", false];
  let [stop, wake] = [null, null];
  function hurry() {
    stop?.abort("hurry");
    wake?.();
  }
  document.addEventListener("visibilitychange", hurry);
  addEventListener("online", hurry);
  for (;;) {
    // A browser has few connections to one server, so a hidden page does not hold on to one.
    const brief = document.hidden || !connected;
    stop = new AbortController();
    const { status, error, digest, table } = await request(`news?seen=${seen}${brief ? "&now" : ""}`, undefined, stop);
    if (!status && stop.signal.reason === "hurry") continue;
    connected = status === 200 || status === 204;
    if (table) {
      seen = digest;
      trouble = table.trouble ? "Something has gone wrong on the host's machine. Their page says what." : "";
      try {
        draw(table);
      } catch (fault) {
        reportError(fault);
      }
    }
    warn(connected ? trouble : error);
    if (!connected || document.hidden) {
      await new Promise((resolve) => setTimeout((wake = resolve), status || document.hidden ? LAZY : RETRY));
    }
  }
}
