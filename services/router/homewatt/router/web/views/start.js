// The first run: readings, then a tariff, then a first answer.

import { addOn } from "../add-on.js";
import { go } from "../api.js";
import { chart } from "../components/chart.js";
import { form } from "../components/forms.js";
import { card, figure, pageHead, row } from "../components/layout.js";
import { meterImport } from "../components/meter-import.js";
import { hasCatalogue, planSearch } from "../components/plan-search.js";
import { notes } from "../components/result.js";
import { loaded, toast } from "../components/states.js";
import { tariffPicker } from "../components/tariff-picker.js";
import { h } from "../dom.js";
import { days, money, quantity } from "../format.js";

const STEPS = {
  readings: [
    "Readings",
    "Start with your meter readings",
    "Most utilities offer them under “Download my data” or “Green Button”. A year is best; a week will do.",
    readings,
  ],
  tariff: ["Tariff", "What do you pay?", "Have a recent bill to hand. You can change the prices at any time.", tariff],
  insight: ["First look", "Your first look", null, insight],
};

export function render(home, [chosen]) {
  const current = Object.hasOwn(STEPS, chosen) ? chosen : "readings";
  const [, title, lead, step] = STEPS[current];
  const marks = Object.entries(STEPS).map(([name, [text]]) =>
    h("li", { "aria-current": name === current && "step" }, text),
  );
  return [h("ol.steps", { "aria-label": "Steps" }, marks), pageHead(title, lead), step(home)];
}

function readings(home) {
  const next = async () => {
    const { tariff } = await home.api.get("insights/data").catch(() => ({}));
    go(home.link(tariff ? "start/insight" : "start/tariff"));
  };
  if (addOn) {
    const read = async () => {
      toast((await home.api.put("home-assistant/energy", {})).summary);
      await next();
    };
    const what = h("p.muted", "The Energy dashboard's history now, and new readings every hour.");
    return [
      card("From Home Assistant", what, form("Read my energy", read)),
      card("Or from a file", meterImport(home, next)),
    ];
  }
  return [
    card(null, meterImport(home, next)),
    h(
      "p.small.muted",
      "Already use Home Assistant? ",
      h("a", { href: home.link("settings/home-assistant") }, "Read your energy from there"),
      ".",
    ),
  ];
}

function tariff(home) {
  const next = () => go(home.link("start/insight"));
  return [
    hasCatalogue(home) && card("Find your plan", planSearch(home, next)),
    card(hasCatalogue(home) && "Or give it yourself", tariffPicker(home, next, { withSearch: false })),
    h("p.small.muted", "No bill to hand? ", h("a", { href: home.link("start/insight") }, "Skip this for now"), "."),
  ];
}

function insight(home) {
  const content = loaded(home, async () => {
    const summary = await home.api.get("insights/summary");
    const bills = summary.tariff && (await home.api.get("bills"));
    const dates = days(summary.coverage.first_day, summary.coverage.last_day);
    const energy = quantity(summary.total_kwh, "kWh");
    return [
      bills?.bills.length
        ? figure(money(bills.total, home.currency), `is what your use comes to at these prices, ${dates}`)
        : figure(energy, dates),
      h("p.prose", summary.summary),
      chart(summary.chart),
      notes(summary),
      row(
        h("a.button.primary", { href: home.link("overview") }, "Go to the overview"),
        h("a.button", { href: home.link("chat") }, "Ask a question"),
      ),
      bills?.bills.length > 0 &&
        h(
          "p.small.muted",
          "Prices change, so your real bills may have differed. To be sure, ",
          h("a", { href: home.link("bills/itemised") }, "check one against a paper bill"),
          ".",
        ),
    ];
  });
  return card(null, content);
}
