// One reply: its words, chart, proposals, citations and the source of its figures.

import { chart } from "../../components/chart.js";
import { openDialog } from "../../components/dialog.js";
import { disclosure } from "../../components/layout.js";
import { statusBadge } from "../../components/proposal.js";
import { factTable } from "../../components/result.js";
import { loaded, notice } from "../../components/states.js";
import { h, isWebAddress, outsideLink } from "../../dom.js";
import { day, label, money } from "../../format.js";
import { icon } from "../../icons.js";
import { understood } from "./understood.js";

const MOST_OPEN_CHARACTERS = 900;
const MOST_OPEN_NOTE_CHARACTERS = 300;

const NEEDS = {
  readings: ["Import a meter file", "settings/data"],
  tariff: ["Set your tariff", "bills/tariff"],
  plans: ["Find plans near you", "bills/tariff"],
  weather: ["Set your home's location", "settings/home"],
  devices: ["Add devices", "plans/devices"],
  autopilot: ["Open Autopilot", "plans/autopilot"],
};

/** `ask(message, request)` takes another turn. */
export function reply(home, turn, words, ask) {
  if (turn.status === "failed") return notice("bad", words);
  const isLongProposal = turn.proposal && turn.intents.length === 1 && turn.text.length > MOST_OPEN_CHARACTERS;
  return h(
    "div.reply",
    h("span.unseen", "Homewatt: "),
    isLongProposal
      ? [h("p.markdown", "Here is the proposal."), disclosure("What it would change, and why", words)]
      : withLongNoteFolded(words),
    turn.needs && h("p", h("a.button.primary", { href: home.link(NEEDS[turn.needs][1]) }, NEEDS[turn.needs][0])),
    understood(home, turn, ask),
    turn.chart && h("div.card", chart(turn.chart)),
    turn.proposals.map((proposal) => proposalLink(home, proposal.id ?? proposal)),
    turn.citations.length > 0 &&
      h(
        "div.row",
        turn.citations.map((cited) => citation(home, cited)),
      ),
    turn.facts.length > 0 && sources(turn),
  );
}

/** A long note fills a phone's screen and buries the answer. Its first sentence stays in sight. */
function withLongNoteFolded(words) {
  const note = [...words.children].find(({ textContent }) => textContent.startsWith("Note: "));
  if (!note || note.children.length || note.textContent.length <= MOST_OPEN_NOTE_CHARACTERS) return words;
  const [, first, rest] = /^(.*?\.) (\p{Lu}.*)$/su.exec(note.textContent) ?? [];
  if (rest) note.replaceWith(h("p", first), disclosure("More assumptions and notes", h("p", rest)));
  return words;
}

const expectedCost = ({ cost, currency }) =>
  `${money(cost.after, currency)} over ${cost.period}, against ${money(cost.before, currency)} for ${cost.baseline}`;

/** Deciding is kept out of the conversation, where a model's words could pass for the facts. */
const proposalLink = (home, id) =>
  loaded(home, async () => {
    const proposal = await home.api.get(`proposals/${id}`);
    const isPending = proposal.status === "pending" && proposal.fresh;
    return h(
      "div.card.handover",
      h(
        "div",
        statusBadge(proposal),
        h("p.item-title", proposal.title),
        proposal.cost && h("small", expectedCost(proposal)),
      ),
      h(
        isPending ? "a.button.primary" : "a.button",
        { href: home.link(`plans/proposals/${id}`) },
        isPending ? "Review in Plans" : "Open in Plans",
      ),
    );
  });

// For a figure that names no source of its own: all that the answering service works from.
const SOURCES = {
  analysis: "your readings and tariff",
  control: "your devices and tariff",
  knowledge: "the source named in the reply",
};

function sources({ facts: given, skills, path, route }) {
  const facts = given.map((fact) => ({ ...fact, source: fact.source || SOURCES[route] }));
  const steps = skills.map((name) => label(name).toLowerCase()).join(", ");
  const wording =
    path === "local"
      ? "No language model was used."
      : "A language model chose the steps and the words; it computed nothing.";
  return disclosure(
    "Where these figures came from",
    factTable(facts),
    h("p.small.muted", steps && `Steps: ${steps}. `, wording),
  );
}

function citation(home, cited) {
  const title = cited.page ? `${cited.title}, page ${cited.page}` : cited.title;
  const isOwn = cited.document !== "guide" && !cited.document.startsWith("incentive-");
  const path = `documents/${encodeURIComponent(cited.document)}`;
  const wholePage = async () => {
    const { passages } = await home.api.get(`${path}/passages`, { page: cited.page });
    return disclosure(
      cited.page ? "The whole page" : "The whole document",
      passages.map(({ text }) => h("p.lines", text)),
    );
  };
  const open = () =>
    openDialog(title, () => [
      h("blockquote.lines", cited.text),
      cited.date && h("p.small.muted", `As of ${/^\d{4}-\d\d-\d\d$/.test(cited.date) ? day(cited.date) : cited.date}`),
      isWebAddress(cited.url) && h("p", outsideLink(cited.url, "Open the source")),
      isOwn && [
        loaded(home, wholePage),
        h("p", h("a", { href: home.api.href(`${path}/file`), download: "" }, "Download the original")),
      ],
    ]);
  return h("button.chip.citation", { onclick: open }, icon("document"), title);
}
