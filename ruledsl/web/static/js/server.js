// Talks to the server, and holds the latest state. Each response carries only the parts that have changed.

import { toast } from "./dialog.js";
import { byId, capital } from "./dom.js";

const TOKEN = "ruledsl token";

export const state = { rules: null, table: null, job: null, training: null, borrowed: null, rulesVersion: 0, tableVersion: 0 };

const listeners = { rules: [], table: [], job: [], training: [], borrowed: [] };

export const on = (part, listener) => listeners[part].push(listener);

export class RequestError extends Error {
  /** `status` is 0 if the server could not be reached. `file` is the one that was asked about. */
  constructor(status, details, file) {
    super(file && details.error.startsWith(file) ? details.error : capital(details.error));
    Object.assign(this, { status, details, lostTouch: status === 0 || status === 401 });
  }
}

/** The token is shared between tabs, so opening a new server's link revives the old ones too. */
function token() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) {
    localStorage.setItem(TOKEN, given);
    history.replaceState(null, "", location.pathname);
  }
  return localStorage.getItem(TOKEN) ?? "";
}

/** Without a body, it only reads. Throws a RequestError. */
export async function request(route, body) {
  let status = 0;
  let answer = { error: "The server is not answering. Start 'ruledsl serve' again: what you have typed is kept." };
  try {
    const response = await fetch(`api/${route}?rules=${state.rulesVersion}&table=${state.tableVersion}`, {
      method: body ? "POST" : "GET",
      headers: { "X-Ruledsl-Token": token(), "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
    });
    answer = response.status < 500 ? await response.json() : { error: "The server failed. Its terminal says why." };
    status = response.status;
  } catch {
    // A network failure is reported below, as status 0.
  }
  if (status !== 200) {
    const refusal = new RequestError(status, answer, body?.name ?? body?.file ?? body?.game);
    if (refusal.lostTouch) warn(refusal.message);
    throw refusal;
  }
  if ("rules_version" in answer) take(answer);
  return answer;
}

/** A request whose failure is shown as a toast. Gives undefined if it failed. */
export async function attempt(route, body) {
  try {
    return await request(route, body);
  } catch (error) {
    report(error);
  }
}

export function report(error) {
  if (!(error instanceof RequestError)) throw error;
  if (error.details.conflict === "behind") attempt("state");
  else if (!error.lostTouch) toast(error.message);
}

function warn(message) {
  if (byId("trouble").textContent !== message) byId("trouble").textContent = message;
  byId("trouble").hidden = !message;
}

/** Responses can arrive out of order, so an older one is dropped. */
function take(answer) {
  // Another server has taken over the address. What this page has not sent stays in the browser, for its own folder.
  if (state.rules && answer.rules && answer.rules.folder !== state.rules.folder) return location.reload();
  const news = [];
  for (const part of ["rules", "table"]) {
    if (part in answer && answer[`${part}_version`] > state[`${part}Version`]) {
      state[part] = answer[part];
      state[`${part}Version`] = answer[`${part}_version`];
      news.push(part);
    }
  }
  for (const part of ["job", "training", "borrowed"]) {
    if (JSON.stringify(answer[part]) !== JSON.stringify(state[part])) {
      state[part] = answer[part];
      news.push(part);
    }
  }
  warn(answer.trouble);
  for (const part of news) listeners[part].forEach((listener) => listener(state[part]));
}

/** Fetches job progress, changes on disk, and what other windows have done. */
export async function poll() {
  addEventListener("focus", () => attempt("listing"));
  await attempt("listing");
  for (let quiet = 0; ; quiet += 1) {
    const working = [state.job, state.training].some((each) => each?.status === "running");
    if (quiet >= 5 || working) {
      quiet = 0;
      await attempt(document.hidden || working ? "state" : "listing");
    }
    await new Promise((resolve) => setTimeout(resolve, 250));
  }
}
