// Questions that can come up while someone types. They stand below the editor, and never take the keyboard.

import { button, byId, html } from "./dom.js";

const open = new Map();

/** The question on a subject, if there is one, goes unanswered. */
export const withdraw = (subject) => open.get(subject)?.();

/** Gives the key of the answer that was picked. It takes the place of an earlier question on its subject. */
export function ask(subject, message, answers, detail) {
  withdraw(subject);
  return new Promise((resolve) => {
    const buttons = Object.entries(answers).map(([key, label]) => label && button(label, () => close(key)));
    const notice = html("div", { class: "notice", role: "alert" }, html("span", {}, message), detail, buttons);
    function close(answer) {
      notice.remove();
      open.delete(subject);
      resolve(answer);
    }
    open.set(subject, close);
    byId("questions").append(notice);
  });
}

export const otherText = (label, text) => html("details", {}, html("summary", {}, label), html("pre", {}, text));
