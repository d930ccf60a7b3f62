// What surrounds every view: navigation, the home switcher and the demo's label.

import { go, homeLink } from "./api.js";
import { select } from "./components/forms.js";
import { fill, focusOn, h } from "./dom.js";
import { homeTitle } from "./format.js";
import { brand, icon } from "./icons.js";
import { pendingProposals } from "./waiting.js";

export const VIEWS = {
  overview: { title: "Overview", load: () => import("./views/overview.js") },
  chat: { title: "Ask", load: () => import("./views/chat.js") },
  bills: { title: "Bills", load: () => import("./views/bills.js") },
  plans: { title: "Plans", load: () => import("./views/plans.js") },
  settings: { title: "Settings", load: () => import("./views/settings.js") },
  start: { load: () => import("./views/start.js") },
};

const NEW_HOME = "+";

export const frontDoor = (content) => h("div.front-door", brand(), h("main", content));

export function shell({ home, homes, session, view }, content) {
  const main = h("main", { class: `view view-${view}` }, content);
  const waiting = h("span.waiting");
  const countWaiting = async () => {
    const { waiting: proposals } = await pendingProposals(home).catch(() => ({ waiting: [] }));
    fill(waiting, proposals.length > 0 && [proposals.length, h("span.unseen", " waiting for approval")]);
  };
  countWaiting();
  main.addEventListener("proposals-changed", countWaiting);

  const links = Object.entries(VIEWS)
    .filter(([, { title }]) => title)
    .map(([name, { title }]) =>
      h(
        "a",
        { href: home.link(name), "aria-current": name === view && "page" },
        icon(name),
        title,
        name === "plans" && waiting,
      ),
    );
  return h(
    "div.shell",
    h("button.skip", { onclick: () => focusOn(main) }, "Skip to the content"),
    h("header.rail", brand(), switcher(home, homes, session, view), h("nav", { "aria-label": "Main" }, links)),
    h("div.stage", home.template && demoLabel(homes, session), main),
  );
}

function switcher(home, homes, session, view) {
  const choices = homes.map((each) => [each.name, homeTitle(each)]);
  if (!session.home) choices.push([NEW_HOME, "Add a home…"]);
  const onchange = ({ target }) =>
    go(target.value === NEW_HOME ? "#new-home" : homeLink(target.value, view === "start" ? "overview" : view));
  return select({ class: "switcher", "aria-label": "Home", onchange }, choices, home.name);
}

function demoLabel(homes, session) {
  const own = homes.find((home) => !home.template);
  return h(
    "aside.demo-label",
    { "aria-label": "About this home" },
    h("span", h("strong", "Demo home."), " Its data is synthetic."),
    !session.home &&
      h(
        "a",
        { href: own ? homeLink(own.name, "overview") : "#new-home" },
        own ? "Go to your home" : "Use your own data",
      ),
  );
}
