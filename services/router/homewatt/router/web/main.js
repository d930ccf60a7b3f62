// Signing in, and choosing the view that an address such as #/demo/bills/tariff names.

import { followPanelLinks, noteAddOn } from "./add-on.js";
import { api, homeLink, openHome } from "./api.js";
import { failure } from "./components/states.js";
import { fill, focusOn } from "./dom.js";
import { applyTheme, recall, remember } from "./preferences.js";
import { frontDoor, shell, VIEWS } from "./shell.js";
import { newHome } from "./views/new-home.js";
import { signIn } from "./views/sign-in.js";

let latestVisit = 0;
let session;

async function spendLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  if (!link.has("sign-in")) return null;
  history.replaceState(null, "", link.has("home") ? homeLink(link.get("home"), "overview") : "./");
  try {
    session = await api.post("session", { secret: link.get("sign-in") });
    return null;
  } catch (refusal) {
    return refusal;
  }
}

async function currentPage() {
  const linkRefusal = await spendLink();
  if (!session?.signed_in) session = await api.get("session");
  if (!session.signed_in) return frontDoor(signIn(linkRefusal));
  noteAddOn(session);

  const { homes } = await api.get("homes");
  const [, name, viewName, ...rest] = location.hash.split("/");
  if (!homes.length || location.hash === "#new-home") return frontDoor(newHome(homes, session));

  const named = (wanted) => homes.find((home) => home.name === wanted);
  const home = openHome(named(name) ?? named(recall("home")) ?? named("default") ?? homes[0]);
  const isKnown = home.name === name && Object.hasOwn(VIEWS, viewName);
  if (!isKnown) history.replaceState(null, "", home.link("overview"));
  remember("home", home.name);
  const view = isKnown ? viewName : "overview";
  const { render } = await VIEWS[view].load();
  return shell({ home, homes, session, view }, render(home, isKnown ? rest : [], session));
}

async function show() {
  const visit = ++latestVisit;
  const page = await currentPage().catch((error) => frontDoor(failure(error, () => location.reload())));
  if (visit !== latestVisit) return;
  fill(document.body, page);
  const heading = document.querySelector("h1");
  document.title = heading ? `${heading.textContent} · Homewatt` : "Homewatt";
  scrollTo(0, 0);
  if (heading && visit > 1) focusOn(heading, { preventScroll: true });
}

addEventListener("hashchange", show);
addEventListener("signed-out", () => {
  if (!session) return;
  session = null;
  show();
});
// A file that misses its drop zone would otherwise replace the page.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
}
applyTheme();
followPanelLinks();
show();
