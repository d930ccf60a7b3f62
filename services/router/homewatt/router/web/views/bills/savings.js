import { field, fields, form, select } from "../../components/forms.js";
import { card, figure, row, segmented } from "../../components/layout.js";
import { notes, result } from "../../components/result.js";
import { savingList } from "../../components/saving.js";
import { loaded } from "../../components/states.js";
import { priceBox } from "../../components/tariff-form.js";
import { fill, h } from "../../dom.js";
import { currencySign, label, quantity, wholeMoney } from "../../format.js";

export const savings = (home) =>
  loaded(home, async () => {
    const data = await home.api.get("insights/data");
    const advice = card("Ways to save", loaded(home, () => ways(home)));
    return data.tariff ? h("div.columns.top", advice, card("What if…", whatIf(home, data.circuits))) : advice;
  });

async function ways(home) {
  const advice = await home.api.get("advice");
  if (advice.yearly_saving === null) return waysInKwh(home, advice);
  const cash = (amount) => wholeMoney(amount, home.currency);
  return [
    advice.yearly_saving > 0
      ? figure(cash(advice.yearly_saving), `a year off ${cash(advice.yearly_cost_before)}, without buying anything`)
      : h("p.prose", advice.summary),
    savingList(advice.items, home.currency),
    notes(advice),
  ];
}

function waysInKwh(home, advice) {
  const entry = ({ title, yearly_kwh, needs_purchase }) => h("li", h("span", title, needs_purchase && h("small", "Needs a purchase")), h("strong", quantity(yearly_kwh, "kWh")));
  const free = advice.kwh_items.reduce((sum, item) => sum + (item.needs_purchase ? 0 : item.yearly_kwh), 0);
  return [
    free > 0 ? figure(quantity(free, "kWh"), "a year, without buying anything") : h("p.prose", "No free change stands out in these readings."),
    h("ol.savings", advice.kwh_items.map(entry)),
    h("p.muted", "With your tariff, Homewatt shows this in money, and whether other hours would be cheaper."),
    row(h("a.button.primary", { href: home.link("start/tariff") }, "Add a tariff")),
    notes(advice),
  ];
}

function whatIf(home, circuits) {
  const amount = (title, name, value, more) => field(title, { name, type: "number", value, ...more });
  const cost = () => amount(`Price (${currencySign(home.currency)})`, "price", null, { min: 0, placeholder: "For payback" });
  const exportPrice = () => field(`Exports earn (${currencySign(home.currency)} a kWh)`, priceBox("export_price", home.currency, { min: 0, placeholder: "As on your tariff" }));
  const hours = Array.from({ length: 24 }, (_, hour) => [hour, `${String(hour).padStart(2, "0")}:00`]);
  const inMiles = home.temperature_unit === "F";
  const cases = {
    solar: ["Solar", () => [amount("Panels to add (kW)", "kw", 5, { min: 0.1 }), cost(), exportPrice()]],
    battery: ["Battery", () => [amount("Size (kWh)", "kwh", 13.5, { min: 0.1 }), cost()]],
    ev: ["Car", () => [
      amount(inMiles ? "Miles a year" : "Kilometres a year", inMiles ? "miles_per_year" : "km_per_year", 12_000, { min: 1 }),
      field("Charging from", select({ name: "start_hour" }, hours, 23)),
    ]],
    setpoint: ["Thermostat", () => [
      amount(`Change (°${home.temperature_unit}, + is warmer)`, "degrees", inMiles ? 2 : 1),
      field("When", select({ name: "mode" }, [["cooling", "Cooling"], ["heating", "Heating"]])),
    ]],
    "move-load": ["Timing", () => [
      circuits.length
        ? field("Run", select({ name: "circuit" }, [["", "All that can move"], ...circuits.map(({ name }) => [name, label(name)])]))
        : amount("Move (kWh a day)", "kwh_per_day", 3, { min: 0.1 }),
      field("From", select({ name: "to_hour" }, [["", "The cheapest hours"], ...hours])),
    ]],
  };
  const chosen = h("div");
  function show(name) {
    const asking = form("Work it out", async (values) => result(await home.api.get(`what-if/${name}`, values)), fields(cases[name][1]()));
    fill(chosen, asking);
    asking.dispatchEvent(new Event("submit", { cancelable: true }));
  }
  show("solar");
  return [
    h("p.muted", "Try a change against your own readings and tariff."),
    segmented("Change to try", Object.entries(cases).map(([name, [title]]) => [name, title]), "solar", show),
    chosen,
  ];
}
