// A playtest's links and their QR codes, for the host's page and the sandbox.

import { button, html, svg } from "../dom.js";
import { seatBadge } from "../looks.js";

function code({ label, code: rows }) {
  const runs = rows.flatMap((row, y) => [...row.matchAll(/1+/g)].map(({ index, 0: run }) => `M${index} ${y}h${run.length}v1h-${run.length}z`));
  return svg("svg", { class: "code", viewBox: `0 0 ${rows.length} ${rows.length}`, role: "img", "aria-label": `${label}: QR code` }, svg("path", { d: runs.join("") }));
}

function invitation(each) {
  const field = html("input", { type: "text", readonly: true, value: each.link, "aria-label": `${each.label}: link`, onfocus: () => field.select() });
  async function copy({ target }) {
    try {
      await navigator.clipboard.writeText(each.link);
      target.textContent = "Copied";
      setTimeout(() => (target.textContent = "Copy"), 1500);
    } catch {
      // Without a clipboard, it is left selected.
      field.focus();
    }
  }
  return html(
    "li",
    {},
    html("h3", {}, each.player && seatBadge(each.player), each.label),
    code(each),
    field,
    html("div", { class: "buttons" }, button("Copy", copy), html("a", { href: each.link, target: "_blank", rel: "noreferrer" }, "Open")),
    html("p", { class: "hint presence" }),
  );
}

/** `remedy` says how to let other devices in. */
export const invitations = (table, remedy) => [
  table.local && html("p", { class: "notice" }, `Only this machine can open these links. ${remedy}`),
  html("ul", { class: "invitations" }, table.invitations.map(invitation)),
];
