// Modal dialogs and toasts.

import { button, byId, html } from "./dom.js";

let fading;

export function toast(message) {
  byId("toast").textContent = message;
  clearTimeout(fading);
  fading = setTimeout(() => (byId("toast").textContent = ""), 4000 + 40 * message.length);
}

/** `content` is given a function that closes the dialog with a result. Escape gives undefined. */
export function modal(title, content) {
  return new Promise((resolve) => {
    const dialog = html("dialog", { "aria-label": title, onclose: () => close() });
    function close(result) {
      dialog.close();
      dialog.remove();
      resolve(result);
    }
    document.body.append(dialog);
    dialog.append(html("h2", {}, title), ...content(close).filter(Boolean));
    dialog.showModal();
  });
}

/** Gives the key of the answer that was picked. Cancel has the focus, so a stray Enter loses nothing. */
export function choose(title, message, answers, detail) {
  return modal(title, (close) => [
    html("p", {}, message),
    detail,
    html(
      "div",
      { class: "buttons" },
      button("Cancel", () => close(), { autofocus: true }),
      Object.entries(answers).map(([key, label]) => button(label, () => close(key))),
    ),
  ]);
}

export function askName(title, message, label, value, verb) {
  return modal(title, (close) => {
    const input = html("input", { type: "text", value, required: true, spellcheck: "false" });
    const submit = (event) => {
      event.preventDefault();
      close(input.value.trim());
    };
    const buttons = [button("Cancel", () => close()), html("button", { class: "primary" }, verb)];
    return [
      html("p", {}, message),
      html("form", { onsubmit: submit }, html("label", {}, label, input), html("div", { class: "buttons" }, buttons)),
    ];
  });
}
