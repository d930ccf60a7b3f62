// A proposal, with the only buttons on the page that approve or reject one.

import { fill, focusOn, h } from "../dom.js";
import { count, moment, money, quantity } from "../format.js";
import { icon } from "../icons.js";
import { action } from "./forms.js";
import { badge, disclosure, figure, items, stats } from "./layout.js";
import { bullets, notes } from "./result.js";
import { failure, notice } from "./states.js";
import { timeline } from "./timeline.js";

const MOST_OPEN_ACTIONS = 4;
const RESULTS = { done: ["Done", "good"], unconfirmed: ["Sent, not yet confirmed", "warn"], failed: ["Failed", "bad"], missed: ["Missed", "bad"] };
const READ_BACK_PAUSES_MS = [400, 1000, 3000];

export function statusBadge({ status, label, progress }) {
  if (status === "pending") return badge("Needs your approval", "warn");
  if (progress === "failed") return badge(label, "bad");
  if (progress === "unconfirmed") return badge(...RESULTS.unconfirmed);
  return badge(status === "stale" ? "Out of date" : label, status === "applied" ? "good" : "plain");
}

function beforeAndAfter({ cost, currency, details }) {
  if (!cost) return null;
  const saving = cost.before - cost.after;
  const isSame = money(cost.before, currency) === money(cost.after, currency);
  const change = (before, after) => [h("span.was", before), h("span.unseen", " becomes "), h("span.was", { "aria-hidden": "true" }, " → "), after];
  const rounded = (amount) => Number(money(amount, currency).replace("−", "-").replace(/[^\d.-]/g, "")); // so that the three agree
  return h(
    "div.split",
    isSame
      ? figure("Same cost", `as ${cost.baseline}, over ${cost.period}`)
      : figure(`${money(Math.abs(rounded(cost.before) - rounded(cost.after)), currency)} ${saving > 0 ? "less" : "more"}`, `than ${cost.baseline}, over ${cost.period}`),
    stats([
      ["Expected cost", change(money(cost.before, currency), money(cost.after, currency))],
      details.peak_kw != null && ["Highest draw", change(quantity(details.baseline_peak_kw, "kW"), quantity(details.peak_kw, "kW"))],
    ]),
  );
}

function changes({ actions, title }) {
  const entry = ({ text, outcome, ending }) => {
    const latest = ending ?? outcome;
    return { title: text, detail: latest?.detail, aside: latest && badge(...RESULTS[latest.result]) };
  };
  if (actions.length === 1 && actions[0].text === title && !actions[0].outcome) return null;
  const list = items(actions.map(entry));
  return actions.length > MOST_OPEN_ACTIONS ? disclosure(`All ${count(actions.length, "change")} to devices`, list) : list;
}

function reasons({ details, reason, kind }) {
  if (kind !== "plan" || !details.loads?.length) return reason && h("p.prose.lines", reason.trim());
  return h("dl.reasons", details.loads.map(({ name, reason }) => [h("dt", name), h("dd", reason)]));
}

export function proposalCard(home, first) {
  const card = h("article.card.proposal");
  const read = (id) => home.api.get(`proposals/${id}`);

  function show(proposal, banner) {
    card.dataset.status = proposal.status;
    const isPending = proposal.status === "pending";
    fill(
      card,
      h("header", h("h2", proposal.title), statusBadge(proposal)),
      banner ?? (proposal.status === "stale" && staleBanner(proposal)),
      !["applied", "stale"].includes(proposal.status) && Boolean(proposal.decision?.reason) && h("p.muted", proposal.decision.reason),
      proposal.flags.length > 0 && notice("warn", h("strong", "Changed since you approved it"), bullets(proposal.flags)),
      beforeAndAfter(proposal),
      proposal.details.times && timeline(proposal.details, proposal.currency),
      reasons(proposal),
      isPending ? bullets(proposal.notes) : notes(proposal),
      changes(proposal),
      isPending && decision(proposal),
      proposal.can_cancel && h("div.row", action("button", "Cancel, and put devices back", () => decide(proposal, "cancel"))),
    );
  }

  const decision = (proposal) =>
    h(
      "footer.decision",
      h("p", h("strong", "Nothing changes until you approve."), h("span.muted", " ", h("span.whole", `Open until ${moment(proposal.expires_at, home)}.`))),
      h("div.row", action("button", "Reject", () => decide(proposal, "reject")), action("button.primary", [icon("check"), "Approve"], () => decide(proposal, "approve"))),
    );

  function announce(proposal, banner) {
    show(proposal, banner);
    focusOn(card.querySelector("h2"));
    card.dispatchEvent(new Event("proposals-changed", { bubbles: true }));
  }

  /** The fresh proposal is a new decision, so it is shown, never approved on the old one's click. */
  function staleBanner(stale, freshId) {
    const next = freshId
      ? action("button.primary.small", "Review the fresh proposal", () => review(stale, freshId))
      : h("p", h("a", { href: home.link("plans") }, "See what is waiting, or ask for a fresh one"));
    return notice("warn", h("strong", "This is out of date, so nothing was changed"), h("p", stale.decision?.reason), next);
  }

  async function review(stale, freshId) {
    announce(await read(freshId));
    history.replaceState(null, "", location.hash.replace(stale.id, freshId));
  }

  /** What the card says of a device comes from reading it back, which follows the approval. */
  async function followUp({ id, actions }) {
    for (const pauseMs of READ_BACK_PAUSES_MS) {
      if (!actions.some((each) => !each.at && !each.when && !each.recurrence && !each.outcome)) return;
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
      const latest = card.isConnected && (await read(id).catch(() => null));
      if (!latest) return;
      actions = latest.actions;
      show(latest);
    }
  }

  async function decide(proposal, verb) {
    try {
      const decided = await home.api.post(`proposals/${proposal.id}/${verb}`);
      announce(decided);
      if (verb === "approve") followUp(decided);
    } catch (error) {
      const latest = await read(proposal.id).catch(() => proposal);
      announce(latest, error.code === "STALE_PROPOSAL" ? staleBanner(latest, error.body.fresh_proposal_id) : failure(error));
    }
  }

  show(first);
  return card;
}
