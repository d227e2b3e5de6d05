// Where typed text stays until a server has it: in the browser's storage, which only pages on this port can read,
// and while the server is down also in cookies, which a page on any port can. See editor/parcels.py.

import { request, state } from "./server.js";

const COOKIE_SIZE = 3800;
const MOST_COOKIES = 24;
const YEAR = 365 * 24 * 60 * 60;

export const newId = () => crypto.randomUUID().replaceAll("-", "");

/** A window holds its lock for as long as it is open, which tells others to leave its text alone. */
const WINDOW = newId();
navigator.locks.request(WINDOW, () => new Promise(() => {}));

const prefix = () => `ruledsl unsent ${state.rules.folder}\n`;
const parcels = () => `parcels/${state.rules.parcel_key}`;
const written = ({ id, file, text, over, parcelled }) => JSON.stringify({ id, file, text, over, parcelled, window: WINDOW });

function setCookie(id, number, value) {
  const age = value ? YEAR : 0;
  document.cookie = `ruledsl1-${id}-${number}=${value}; path=/api/${parcels()}; max-age=${age}; samesite=strict`;
}

function dropCookies(id) {
  for (let number = 0; number < MOST_COOKIES; number += 1) setCookie(id, number, "");
}

/** False if the text is too large for cookies. */
function pack(entry) {
  const bytes = Array.from(new TextEncoder().encode(written(entry)), (byte) => String.fromCharCode(byte));
  const pieces = btoa(bytes.join("")).match(new RegExp(`.{1,${COOKIE_SIZE}}`, "g"));
  if (pieces.length > MOST_COOKIES) dropCookies(entry.id);
  else pieces.forEach((piece, number) => setCookie(entry.id, number, number ? piece : `${pieces.length}.${piece}`));
  return pieces.length <= MOST_COOKIES;
}

/** Gives whether the text would outlast this window, on whatever port the next server has. */
export function store(entry) {
  const packed = !entry.parcelled || pack(entry);
  try {
    localStorage.setItem(prefix() + entry.id, written(entry));
    return packed;
  } catch {
    // Storage is full. The text is still sent, and the page asks before it closes.
    return false;
  }
}

export function remove(entry) {
  localStorage.removeItem(prefix() + entry.id);
  if (entry.parcelled) dropCookies(entry.id);
}

/** What other windows have not delivered. Those that are still open have `inHand`. */
export async function leftovers() {
  const packed = (await request(parcels())).parcels;
  const open = (await navigator.locks.query()).held.map((lock) => lock.name);
  const stored = Object.keys(localStorage)
    .filter((key) => key.startsWith(prefix()))
    // Release 0.1.0 kept one text for each file, under the file's name.
    .map((key) => ({ id: key.slice(prefix().length), file: key.slice(prefix().length), ...JSON.parse(localStorage.getItem(key)) }));
  const byId = new Map([...packed, ...stored].map((entry) => [entry.id, entry]));
  return [...byId.values()].filter((entry) => entry.window !== WINDOW).map((entry) => ({ ...entry, inHand: open.includes(entry.window) }));
}
