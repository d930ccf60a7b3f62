// Loading, empty and failed: what shows when there is no answer to show.

import { Refusal } from "../api.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";

const FIRST_STEPS = {
  NO_TARIFF: [
    "bills",
    "Add your tariff to see costs",
    "With the prices from your bill, Homewatt works out bills and savings.",
    "tariff",
    "Add a tariff",
  ],
  NO_DATA: [
    "upload",
    "No readings of your use yet",
    "Download them from your utility's site, and add the file.",
    "readings",
    "Add a meter file",
  ],
};

/** The server puts the names of options and commands between backticks. */
export const withCode = (text) => text.split("`").map((part, i) => (i % 2 ? h("code", part) : part));

/** Advice to set an option is for other programs: the page offers the choice itself. */
export const withoutOptions = (text) =>
  text
    .split(/(?<=\.) (?=[A-Z“])/)
    .filter((sentence) => !sentence.includes("`"))
    .join(" ");

/** Advice to run a command is for the terminal: the page has its own way to do each thing. */
function withoutCommands(text) {
  const kept = text.split(/(?<=\.) (?=[A-Z])/).filter((sentence) => !sentence.includes("`homewatt "));
  return withCode(kept.join(" ") || text);
}

export const empty = (picture, title, text, action) =>
  h("div.empty", h("span.medallion", icon(picture)), h("h3", title), text && h("p.muted", text), action);

export const notice = (tone, ...content) =>
  h(
    `div.notice.${tone}`,
    { role: tone === "good" ? "status" : "alert" },
    icon(tone === "good" ? "check" : "alert"),
    h("div", content),
  );

export const working = (text) => h("p.working", { role: "status" }, h("span.spinner"), text);

export function failure(error, retry) {
  if (!(error instanceof Refusal)) console.error(error);
  const text = error instanceof Refusal ? error.message : "The page could not show this. Reload it and try again.";
  return notice(
    "bad",
    h("p", withoutCommands(text)),
    retry && h("button.small", { type: "button", onclick: retry }, "Try again"),
  );
}

function unanswered(home, error, retry) {
  const step = !error.body?.latest_to && FIRST_STEPS[error.code];
  if (step) {
    const [picture, title, text, path, action] = step;
    return empty(picture, title, text, h("a.button.primary", { href: home.link(`start/${path}`) }, action));
  }
  const cannotBeKnown = [404, 409, 422].includes(error.status);
  return cannotBeKnown ? h("p.unknown", withoutCommands(error.message)) : failure(error, retry);
}

/** A region that `build(reload)` fills. What it last held stays on show while it reloads. */
export function loaded(home, build) {
  const region = h(
    "div.loaded",
    h("div.skeleton", { role: "status" }, h("span.unseen", "Loading"), h("i"), h("i"), h("i")),
  );
  let latest = 0;
  region.reload = async () => {
    const attempt = ++latest;
    region.ariaBusy = "true";
    const content = await build(region.reload).catch((error) => unanswered(home, error, region.reload));
    if (attempt !== latest) return;
    fill(region, content).ariaBusy = "false";
  };
  region.reload();
  return region;
}

export function toast(text, tone = "good") {
  const message = h("div.toast", { role: "status" });
  document.querySelector(".toast")?.remove();
  document.documentElement.append(message); // outside the body, which each view replaces
  setTimeout(() => fill(message, icon(tone === "good" ? "check" : "alert"), text), 50);
  setTimeout(() => message.remove(), tone === "good" ? 4000 : 10_000);
}
