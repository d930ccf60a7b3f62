import { field, fields, form, select } from "../../components/forms.js";
import { card, figure, row, segmented } from "../../components/layout.js";
import { notes } from "../../components/result.js";
import { savingList } from "../../components/saving.js";
import { loaded } from "../../components/states.js";
import { caution, whatIfResult } from "../../components/what-if-result.js";
import { fill, h } from "../../dom.js";
import { label, quantity, wholeMoney } from "../../format.js";

export const savings = (home) =>
  loaded(home, async () => {
    const data = await home.api.get("insights/data");
    const advice = card(
      "Ways to save",
      loaded(home, () => ways(home)),
    );
    return h("div.columns.top", advice, card("What if…", whatIf(home, data.circuits)));
  });

async function ways(home) {
  const advice = await home.api.get("advice");
  if (advice.yearly_saving === null) return waysInKwh(home, advice);
  const cash = (amount) => wholeMoney(amount, home.currency);
  const off = advice.caution ? "" : ` off ${cash(advice.yearly_cost_before)}`;
  return [
    caution(advice),
    advice.yearly_saving > 0
      ? figure(cash(advice.yearly_saving), `a year${off}, without buying anything`)
      : h("p.prose", advice.summary.slice(advice.caution?.length)),
    savingList(advice.items, home.currency),
    notes(advice),
  ];
}

function waysInKwh(home, advice) {
  const entry = ({ title, yearly_kwh, needs_purchase }) =>
    h(
      "li",
      h("span", title, needs_purchase && h("small", "Needs a purchase")),
      h("strong", quantity(yearly_kwh, "kWh")),
    );
  const free = advice.kwh_items.reduce((sum, item) => sum + (item.needs_purchase ? 0 : item.yearly_kwh), 0);
  return [
    caution(advice),
    free > 0
      ? figure(quantity(free, "kWh"), "a year, without buying anything")
      : h("p.prose", "No free change stands out in these readings."),
    h("ol.savings", advice.kwh_items.map(entry)),
    h("p.muted", "With your tariff, Homewatt shows this in money, and whether other hours would be cheaper."),
    row(h("a.button.primary", { href: home.link("start/tariff") }, "Add a tariff")),
    notes(advice),
  ];
}

function whatIf(home, circuits) {
  const amount = (title, name, value, more) => field(title, { name, type: "number", value, ...more });
  const hours = Array.from({ length: 24 }, (_, hour) => [hour, `${String(hour).padStart(2, "0")}:00`]);
  const cases = {
    setpoint: [
      "Thermostat",
      () => [
        amount(`Change (°${home.temperature_unit}, + is warmer)`, "degrees", home.temperature_unit === "F" ? 2 : 1),
        field(
          "When",
          select({ name: "mode" }, [
            ["cooling", "Cooling"],
            ["heating", "Heating"],
          ]),
        ),
      ],
    ],
    "move-load": [
      "Timing",
      () => [
        circuits.length
          ? field(
              "Run",
              select({ name: "circuit" }, [
                ["", "All that can move"],
                ...circuits.map(({ name }) => [name, label(name)]),
              ]),
            )
          : amount("Move (kWh a day)", "kwh_per_day", 3, { min: 0.1 }),
        field("From", select({ name: "to_hour" }, [["", "The cheapest hours"], ...hours])),
      ],
    ],
    use: ["Use", () => [amount("Change (%, − is less)", "percent", -10, { min: -100, max: 1000, required: true })]],
  };
  const chosen = h("div");
  function show(name) {
    const asking = form(
      "Work it out",
      async (values) => whatIfResult(home, await home.api.get(`what-if/${name}`, values)),
      fields(cases[name][1]()),
    );
    fill(chosen, asking);
    asking.dispatchEvent(new Event("submit", { cancelable: true }));
  }
  show("use");
  return [
    h("p.muted", "Try a change of habit against your own readings."),
    segmented(
      "Change to try",
      Object.entries(cases).map(([name, [title]]) => [name, title]),
      "use",
      show,
    ),
    chosen,
    h("a.more", { href: home.link("bills/buy") }, "Solar, batteries, cars and heat pumps"),
  ];
}
