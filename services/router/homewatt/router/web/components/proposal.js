// A proposal, with the only buttons on the page that approve or reject one.

import { fill, focusOn, h } from "../dom.js";
import { count, moment, money, now, quantity, who } from "../format.js";
import { icon } from "../icons.js";
import { removal } from "./dialog.js";
import { action } from "./forms.js";
import { badge, disclosure, figure, items, stats } from "./layout.js";
import { bullets, notes } from "./result.js";
import { failure, loaded, notice } from "./states.js";
import { timeline } from "./timeline.js";

const MOST_OPEN_ACTIONS = 4;
const RESULTS = {
  done: ["Done", "good"],
  unconfirmed: ["Sent, not yet confirmed", "warn"],
  failed: ["Failed", "bad"],
  missed: ["Missed", "bad"],
};
const STALE_NOTE = "It is stale: ";
const READ_BACK_PAUSES_MS = [400, 1000, 3000];

/** Only a proposal that was read by itself says whether it is still `fresh`. */
export const isOutdated = ({ status, fresh }) => fresh === false || ["stale", "expired"].includes(status);

export function statusBadge({ status, label, progress, fresh, actions, replaced_by: successor }) {
  if (fresh === false) return badge("Out of date");
  const hasReturn = (result) => actions.some(({ ending }) => ending?.result === result);
  if (status === "cancelled" && hasReturn("failed")) return badge("Cancelled, not back to normal", "bad");
  if (status === "cancelled" && hasReturn("unconfirmed")) return badge("Cancelled, not yet confirmed", "warn");
  if (status === "cancelled" && successor) return badge("Replaced");
  if (status === "pending") return badge("Needs your approval", "warn");
  if (progress === "failed") return badge(label, "bad");
  if (progress === "unconfirmed") return badge(...RESULTS.unconfirmed);
  return badge(status === "stale" ? "Out of date" : label, status === "applied" && !successor ? "good" : "plain");
}

export function provenance({ proposed_by: proposer, created_at: at, status, decision }, home) {
  const proposed = `Proposed ${moment(at, home)} by ${who(proposer)}.`;
  if (decision?.standing_approvals.length)
    return `${proposed} Applied with no click, under a standing approval from ${who(decision.actor)}.`;
  const verb = { applied: "Approved", rejected: "Rejected" }[status];
  return verb ? `${proposed} ${verb} ${moment(decision.at, home)} by ${who(decision.actor)}.` : proposed;
}

function beforeAndAfter({ cost, currency, details }) {
  if (!cost) return null;
  const saving = cost.before - cost.after;
  const isSame = money(cost.before, currency) === money(cost.after, currency);
  const change = (before, after) => [
    h("span.was", before),
    h("span.unseen", " becomes "),
    h("span.was", { "aria-hidden": "true" }, " → "),
    after,
  ];
  const rounded = (amount) =>
    Number(
      money(amount, currency)
        .replace("−", "-")
        .replace(/[^\d.-]/g, ""),
    ); // so that the three agree
  return h(
    "div.split",
    isSame
      ? figure("Same cost", `as ${cost.baseline}, over ${cost.period}`)
      : figure(
          `${money(Math.abs(rounded(cost.before) - rounded(cost.after)), currency)} ${saving > 0 ? "less" : "more"}`,
          `than ${cost.baseline}, over ${cost.period}`,
        ),
    stats([
      ["Expected cost", change(money(cost.before, currency), money(cost.after, currency))],
      details.peak_kw != null && [
        "Highest draw",
        change(quantity(details.baseline_peak_kw, "kW"), quantity(details.peak_kw, "kW")),
      ],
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
  return actions.length > MOST_OPEN_ACTIONS
    ? disclosure(`All ${count(actions.length, "change")} to devices`, list)
    : list;
}

function reasons({ details, reason, kind }) {
  if (kind !== "plan" || !details.loads?.length) return reason && h("p.prose.lines", reason.trim());
  return h(
    "dl.reasons",
    details.loads.map(({ name, reason }) => [h("dt", name), h("dd", reason)]),
  );
}

export function proposalCard(home, first) {
  const card = h("article.card.proposal");
  const read = (id) => home.api.get(`proposals/${id}`);

  let expiry;

  function show(proposal, banner) {
    const isPending = proposal.status === "pending" && !isOutdated(proposal);
    const isVoid = !isPending && (proposal.status !== "applied" || Boolean(proposal.replaced_by));
    card.dataset.status = isOutdated(proposal) ? "stale" : proposal.status;
    const remarks = proposal.notes.filter((note) => note !== proposal.simulation_note && !note.startsWith(STALE_NOTE));
    const misses =
      proposal.misses.length > 0 &&
      notice("warn", h("strong", "The running plan would fall short"), bullets(proposal.misses));
    const contents = [
      needs(proposal),
      beforeAndAfter(proposal),
      proposal.details.times && timeline(proposal.details, proposal.currency),
      reasons(proposal),
      isPending ? bullets(remarks) : notes({ notes: remarks }),
    ];
    fill(
      card,
      h("header", h("h2", proposal.title), statusBadge(proposal)),
      h("p.small.muted", provenance(proposal, home)),
      banner,
      isOutdated(proposal) ? outdatedBanner(proposal) : closing(proposal),
      proposal.simulation_note && !isVoid && h("p.unknown", proposal.simulation_note),
      proposal.flags.length > 0 &&
        !isVoid &&
        notice("warn", h("strong", "Changed since it was approved"), bullets(proposal.flags)),
      isVoid ? disclosure("What was proposed", [misses, ...contents]) : misses,
      isVoid && proposal.actions.some(({ outcome }) => outcome) && changes(proposal),
      // The buttons stick within this part, so they never cover the title or a warning.
      !isVoid && h("div.particulars", contents, changes(proposal), isPending && decision(proposal)),
      proposal.can_cancel &&
        h(
          "div.row",
          action("button", "Cancel, and put devices back", () => decide(proposal, "cancel")),
        ),
    );
    clearTimeout(expiry);
    card.reread = () => card.isConnected && read(proposal.id).then(show, () => {});
    if (isPending) expiry = setTimeout(card.reread, Math.max(0, new Date(proposal.expires_at) - now(home)) + 2000);
  }

  function needs({ targets, can_cancel: isRunning }) {
    const withdraw = (device) => home.api.delete(`needs/${encodeURIComponent(device)}`).then(announce);
    const entry = ({ device, text, is_open: isOpen, withdrawn }) => ({
      title: text,
      aside: withdrawn
        ? badge("Withdrawn")
        : isOpen
          ? isRunning &&
            removal("Withdraw", text, "That device goes back to normal. The rest of the plan goes on.", () =>
              withdraw(device),
            )
          : badge("Nothing left to do"),
    });
    return (
      targets.length > 0 &&
      h("section.stack", h("h3", targets.length > 1 ? "Targets" : "Target"), items(targets.map(entry)))
    );
  }

  const closing = ({ status, decision, replaced_by: successor }) =>
    (successor || (status !== "applied" && Boolean(decision?.reason))) &&
    h(
      "p.muted",
      status !== "applied" && decision.reason,
      " ",
      successor && h("a", { href: home.link(`plans/proposals/${successor}`) }, "See the proposal that took its place"),
    );

  const decision = (proposal) =>
    h(
      "footer.decision",
      h(
        "p",
        h("strong", "Nothing changes until you approve."),
        h("span.muted", " ", h("span.whole", `Open until ${moment(proposal.expires_at, home)}.`)),
      ),
      h(
        "div.row",
        action("button", "Reject", () => decide(proposal, "reject")),
        action("button.primary", [icon("check"), "Approve"], () => decide(proposal, "approve")),
      ),
    );

  function announce(proposal, banner) {
    show(proposal, banner);
    focusOn(card.querySelector("h2"));
    card.dispatchEvent(new Event("proposals-changed", { bubbles: true }));
  }

  /** A click on the old one never approves the fresh one, but a standing approval may have. */
  const outdatedBanner = (outdated) =>
    loaded(home, async () => {
      const fresh = outdated.replaced_by && (await read(outdated.replaced_by));
      const stale = outdated.notes.filter((note) => note.startsWith(STALE_NOTE));
      const why =
        outdated.status === "expired"
          ? `It expired ${moment(outdated.expires_at, home)}.`
          : (outdated.decision?.reason ?? stale.join(" "));
      const wasApplied = Boolean(fresh?.decision?.standing_approvals.length);
      const heading = wasApplied
        ? "This was out of date, and a standing approval applied a fresh one in its place"
        : "This is out of date, so it changed nothing";
      const next = fresh
        ? action(
            "button.primary.small",
            fresh.status === "pending" ? "Review the fresh proposal" : "See the fresh proposal",
            () => review(outdated, fresh),
          )
        : action("button.primary.small", "Propose it afresh", async () =>
            review(outdated, await home.api.post(`proposals/${outdated.id}/refresh`)),
          );
      return notice("warn", h("strong", heading), h("p", why), next);
    });

  function review(outdated, fresh) {
    announce(fresh);
    history.replaceState(null, "", location.hash.replace(outdated.id, fresh.id));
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
      announce(latest, !error.body?.fresh_proposal_id && failure(error));
    }
  }

  show(first);
  return card;
}
