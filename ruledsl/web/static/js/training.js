// The notice above the table while a learned bot is being trained, or needs to be.

import { button, byId, capital, changed, fill, html } from "./dom.js";
import { attempt, on } from "./server.js";

const doing = html("span", {});
const bar = html("progress", { "aria-label": "Progress of the training" });

const offer = (words, label) => [html("span", { role: "status" }, words), button(label, () => attempt("training/start", {}))];

const PARTS = {
  needed: () => offer("A learned bot gets ready when it first has to move. Training can take minutes.", "Start now"),
  outdated: () => offer("The learned bot was trained before the last change to the rules.", "Train it again"),
  running: () => [doing, bar, button("Cancel", () => attempt("training/cancel", {}))],
  cancelled: () => offer("The bot's training is stopped.", "Resume training"),
  done: ({ error }) => offer(capital(error ?? ""), "Try again"),
};

on("training", (training) => {
  const notice = byId("training");
  notice.hidden = !training;
  if (training?.status === "running") {
    doing.textContent = `${training.progress.doing}…`;
    if (training.progress.share === null) bar.removeAttribute("value");
    else bar.value = training.progress.share;
  }
  if (!changed(notice, [training?.status, training?.error])) return;
  const hadFocus = notice.contains(document.activeElement);
  fill(notice, training && PARTS[training.status](training));
  if (hadFocus) notice.querySelector("button")?.focus();
});
