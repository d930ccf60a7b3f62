// What looks broken, what was looked at, and the budget that is watched.

import { action, field, form } from "../../components/forms.js";
import { badge, card, disclosure, row } from "../../components/layout.js";
import { bullets, DEMO_NOTE } from "../../components/result.js";
import { loaded, toast } from "../../components/states.js";
import { h } from "../../dom.js";
import { currencySign, day, days, money, number } from "../../format.js";

export const findingsCard = (home) =>
  card(
    "Is anything broken?",
    loaded(home, (reload) => findings(home, reload)),
  );

async function findings(home, reload) {
  const [health, budget] = await Promise.all([home.api.get("insights/health"), home.api.get("budget")]);
  const list = (some) =>
    some.length > 0 &&
    h(
      "ul.items",
      some.map((finding) => entry(home, finding, reload)),
    );
  const scope = [
    ...health.looked_at.map((what) => `Looked at ${what}.`),
    ...health.not_judged.map((what) => `Could not judge ${what}.`),
    ...health.notes.filter((note) => note !== DEMO_NOTE && !note.startsWith("I could not judge")),
  ];
  return [
    list(health.findings) || allClear(health),
    health.dismissed.length > 0 && disclosure(`Dismissed (${health.dismissed.length})`, list(health.dismissed)),
    h(
      "div.columns.top.asides",
      disclosure("What was looked at", bullets(scope)),
      disclosure(
        budget.amount === null ? "Set a budget" : `Budget: ${money(budget.amount, home.currency)} a bill`,
        budgetForm(home, budget, reload),
      ),
    ),
  ];
}

function allClear({ looked_at: lookedAt, dismissed, judged_until: until }) {
  if (!lookedAt.length)
    return h(
      "p.unknown",
      "These readings are too short or too coarse to tell. It takes about three weeks of hourly ones, which show the home's use apart from any battery.",
    );
  return h("p", `Nothing ${dismissed.length ? "new " : ""}that I can see, up to ${day(until)}.`);
}

function entry(home, finding, reload) {
  const { id, title, text, advice, since, until, dismissed } = finding;
  const toggle = async () => {
    // A refusal means that the finding has changed, so the list is read again either way.
    toast((await home.api.put(`insights/health/${id}`, { dismissed: !dismissed }).finally(reload)).summary);
  };
  const verb = dismissed ? "Show again" : "Dismiss";
  const state = until
    ? badge(`Over: ${days(since, until)}`)
    : badge(size(finding, home.currency) ?? `Since ${day(since)}`, "warn");
  const heading = row(
    h("span.item-title", title),
    state,
    action("button.small", verb, toggle, { "aria-label": `${verb}: ${title}` }),
  );
  return h("li", h("div.stack", heading, h("p.prose", text, " ", advice)));
}

function size({ monthly_cost: cost, monthly_kwh: kwh }, currency) {
  if (cost > 0) return `${money(cost, currency)} a month`;
  return kwh > 0 ? `${number(kwh, 0)} kWh a month` : null;
}

function budgetForm(home, budget, reload) {
  const changed = async (request) => {
    toast((await request).summary);
    await reload();
  };
  const amount = { type: "number", name: "amount", min: 0.01, required: true, value: budget.amount };
  return [
    budget.amount !== null && h("p", budget.summary),
    form(
      "Save budget",
      (values) => changed(home.api.put("budget", values)),
      h("div.fields", field(`Most to spend on a bill (${currencySign(home.currency)})`, amount)),
    ),
    budget.amount !== null && row(action("button.small", "Remove budget", () => changed(home.api.delete("budget")))),
  ];
}
