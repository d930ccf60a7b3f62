// A what-if's result. A caution that a year was not measured comes before any figure.

import { h } from "../dom.js";
import { label, quantity, wholeMoney } from "../format.js";
import { chart } from "./chart.js";
import { figure, table } from "./layout.js";
import { notes } from "./result.js";
import { notice } from "./states.js";

export const caution = (answer) => Boolean(answer.caution) && notice("warn", h("p", answer.caution));

export function whatIfResult(home, answer) {
  const { summary, items = [] } = answer;
  return h(
    "div.stack",
    caution(answer),
    headline(home, answer.facts[0]),
    h("p.prose", summary.slice(answer.caution?.length)),
    items.length > 1 && itemTable(home, items),
    answer.yearly_saving === null && h("a.more", { href: home.link("start/tariff") }, "Enter your prices"),
    chart(answer.chart),
    notes(answer),
  );
}

/** A saving below zero is worded as the cost that it is. */
function headline(home, { name, value: exact, unit }) {
  const value = ["kg", "kWh"].includes(unit) && Math.abs(exact) >= 100 ? Math.round(exact) : exact;
  const isMoney = unit === home.currency;
  const shown = isMoney ? wholeMoney(Math.abs(value), unit) : quantity(Math.abs(value), unit);
  const [what, item] = name.split(": ");
  if (!/^(saving|.* saved) a year$/.test(what)) return figure(quantity(value, unit), name);
  const more = { kWh: "more bought a year", kg: "more carbon dioxide a year" }[unit] ?? "more a year";
  const less = { kWh: "less bought a year", kg: "less carbon dioxide a year" }[unit] ?? "saved a year";
  return figure(shown, (value < 0 ? more : less) + (item ? `, with the ${item}` : ""));
}

function itemTable(home, items) {
  const cash = (amount) => (amount === null ? "–" : wholeMoney(amount, home.currency));
  if (items[0].yearly_saving === null)
    return table(
      "Each change",
      ["Change", "#Less bought a year"],
      items.map((item) => [label(item.name), quantity(item.yearly_kwh_saved, "kWh")]),
    );
  const years = ({ price, payback_years }) =>
    price === null ? "–" : payback_years === null ? "Never" : quantity(payback_years, "years");
  return table(
    "Each change",
    ["Change", "#Saves a year", "#Price", "#Payback"],
    items.map((item) => [label(item.name), cash(item.yearly_saving), cash(item.price), years(item)]),
  );
}
