import { badge, card, disclosure, items } from "../../components/layout.js";
import { proposalCard, provenance, statusBadge } from "../../components/proposal.js";
import { empty, loaded, notice } from "../../components/states.js";
import { h } from "../../dom.js";
import { count } from "../../format.js";
import { pendingProposals } from "../../waiting.js";
import { noDevices } from "./devices.js";
import { planButtons } from "./requests.js";
import { timersCard } from "./timers.js";

export const proposals = (home, [id]) => loaded(home, () => (id ? one(home, id) : all(home)));

async function one(home, id) {
  const proposal = await home.api.get(`proposals/${id}`);
  return [h("a.back", { href: home.link("plans") }, "All proposals"), proposalCard(home, proposal)];
}

async function all(home) {
  const [{ devices, running }, { waiting, outdated, superseded, recent }, pilot] = await Promise.all([
    home.api.get("state"),
    pendingProposals(home),
    home.api.get("autopilot"),
  ]);
  if (!devices.length && !recent.length) return [timersCard(home), noDevices(home)];

  const live = await Promise.all(
    running.filter(({ kind }) => kind !== "autopilot").map(({ id }) => home.api.get(`proposals/${id}`)),
  );
  const toAutopilot = (text) => h("p", h("a", { href: home.link("plans/autopilot") }, text));
  const open = [...waiting, ...outdated.filter(({ id }) => id === recent[0].id), ...live];
  const known = new Map([...recent, ...superseded, ...outdated].map((proposal) => [proposal.id, proposal]));
  const earlier = [...known.values()].filter(({ id }) => !open.some((proposal) => proposal.id === id));
  const entry = (proposal) => ({
    title: h("a", { href: home.link(`plans/proposals/${proposal.id}`) }, proposal.title),
    detail: provenance(proposal, home),
    aside: superseded.includes(proposal) ? badge("Asked again since") : statusBadge(proposal),
  });
  const ran = earlier.filter(({ status, actions }) => status === "applied" || actions.some(({ outcome }) => outcome));
  const neverRan = earlier.filter((proposal) => !ran.includes(proposal));
  // Deciding on one can replace another, or put it out of date.
  const cards = open.map((proposal) => proposalCard(home, proposal));
  for (const each of cards) {
    each.addEventListener("proposals-changed", () => {
      for (const other of cards) if (other !== each) other.reread();
    });
  }
  const buttons = planButtons(home, devices, waiting.length === 0);
  const astray = devices.filter(({ command }) => command === "failed");
  return [
    astray.length > 0 &&
      notice(
        "bad",
        h("strong", "Check these devices"),
        astray.map(({ name, summary }) => h("p", `${name} is ${summary}.`)),
      ),
    pilot.proposed && notice("warn", toAutopilot("A mandate for autopilot is waiting for your approval")),
    pilot.status === "on" &&
      notice(
        pilot.risks.length ? "warn" : "good",
        pilot.risks.map(({ text }) => h("p", text)),
        toAutopilot("Autopilot is on"),
      ),
    open.length
      ? [buttons, cards]
      : card(
          null,
          empty(
            "plans",
            "Nothing is waiting for you",
            "Homewatt can move charging, heating and pumps to the cheapest hours. You see the whole plan before anything runs.",
            buttons,
          ),
        ),
    timersCard(home),
    earlier.length > 0 &&
      card(
        "Earlier",
        ran.length > 0 && items(ran.map(entry)),
        neverRan.length > 0 &&
          disclosure(`${count(neverRan.length, "proposal")} that never ran`, items(neverRan.map(entry))),
      ),
  ];
}
