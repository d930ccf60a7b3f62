// Where the money goes, and what the household can say to correct it.

import { barRows } from "../../components/bars.js";
import { chart } from "../../components/chart.js";
import { field, form, select } from "../../components/forms.js";
import { card, disclosure, figure } from "../../components/layout.js";
import { notes } from "../../components/result.js";
import { loaded, toast } from "../../components/states.js";
import { h } from "../../dom.js";
import { days, money, number, wholeMoney } from "../../format.js";

const COLOURS = {
  heating: "clay",
  cooling: "blue",
  ev: "plum",
  water_heater: "sun",
  pool: "ink",
  always_on: "use",
  other_circuits: "muted",
  other: "grey",
};
const QUESTIONS = [
  ["heating", "Heating", "Electric, or a heat pump", "Gas, oil, wood or none"],
  ["cooling", "Air conditioning", "We have it", "We have none"],
  ["water_heater", "Hot water", "Electric", "Gas, oil or shared"],
  ["ev", "Electric car", "We charge one at home", "We have none"],
  ["pool", "Pool", "We have one", "We have none"],
];

/** `changed` is called once the household has said something, as its advice then differs. */
export function endUsesCard(home, period, hasTariff, changed) {
  const content = loaded(home, async (reload) => {
    const split = await home.api.get("insights/end-uses", period);
    const colours = Object.fromEntries(split.end_uses.map(({ name, label }) => [label, COLOURS[name]]));
    const overTime = {
      ...split.chart,
      series: split.chart.series.map((each) => ({ ...each, colour: colours[each.name] })),
    };
    return [
      split.end_uses.length > 1
        ? h("div.columns.top", h("div.stack", shares(split, home.currency)), chart(overTime, { titled: false }))
        : h("p.unknown", split.summary),
      h(
        "div.columns.top.asides",
        disclosure(
          "Tell Homewatt what your home has",
          equipmentForm(home, split.equipment, () => Promise.all([reload(), changed()])),
        ),
        notes(split, "How this is worked out"),
      ),
    ];
  });
  return card(`Where the ${hasTariff ? "money" : "energy"} goes`, content);
}

function shares(
  {
    end_uses: uses,
    total_kwh: totalKwh,
    total_cost: totalCost,
    fixed_cost: fixedCost,
    only_bought: onlyBought,
    coverage,
  },
  currency,
) {
  const isPriced = totalCost !== null;
  const bare = (amount) =>
    isPriced ? (Math.abs(amount) < 10 ? money : wholeMoney)(amount, currency) : number(amount, amount < 10 ? 1 : 0);
  const spelled = (amount) => bare(amount) + (isPriced ? "" : " kWh");
  const rowOf = (name, amount, colour, detail) => ({
    name: [name, detail && h("small", detail)],
    spans: [{ from: 0, to: amount, colour, text: spelled(amount) }],
  });
  const rows = uses.map((use) => {
    const [amount, low, high] = isPriced
      ? [use.cost, use.low_cost, use.high_cost]
      : [use.kwh, use.low_kwh, use.high_kwh];
    const detail = use.estimated ? `Estimated: ${bare(low)} to ${bare(high)}` : use.circuits.length > 0 && "Metered";
    return rowOf(use.label, amount, COLOURS[use.name], detail);
  });
  if (fixedCost)
    rows.push(rowOf(fixedCost > 0 ? "Fixed and other charges" : "Credits, less fixed charges", fixedCost, "edge"));
  return [
    figure(spelled(isPriced ? totalCost : totalKwh), `in all, ${days(coverage.first_day, coverage.last_day)}`),
    h("div.end-uses", barRows(rows)),
    onlyBought &&
      h(
        "p.small.muted",
        "This is only what you bought. What your panels supplied directly is unknown, so daytime uses such as cooling are understated.",
      ),
  ];
}

function equipmentForm(home, equipment, saved) {
  const question = ([name, title, yes, no]) =>
    field(
      title,
      select(
        { name },
        [
          ["", "Go by my readings"],
          ["true", yes],
          ["false", no],
        ],
        String(equipment[name] ?? ""),
      ),
    );
  async function submit(values) {
    const answers = Object.entries(values).map(([name, value]) => [name, value && value === "true"]);
    const changes = Object.fromEntries(answers.filter(([name, has]) => has !== equipment[name]));
    toast((await home.api.patch("equipment", changes)).summary);
    await saved();
  }
  return form("Save", submit, h("div.fields.equipment", QUESTIONS.map(question)));
}
