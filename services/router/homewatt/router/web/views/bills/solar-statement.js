// A solar owner's year, laid out as a utility's statement is.

import { select } from "../../components/forms.js";
import { badge, card, figure, table } from "../../components/layout.js";
import { notes } from "../../components/result.js";
import { loaded } from "../../components/states.js";
import { fill, h } from "../../dom.js";
import { day, days, money, number } from "../../format.js";

export function solarStatement(home) {
  const body = h("div.stack");
  const picker = h("div.row");
  const show = (on) =>
    fill(
      body,
      loaded(home, async () => {
        const statement = await home.api.get("bills/solar-statement", on ? { on } : {});
        if (!on && statement.years.length > 1) fill(picker, yearPicker(statement, show));
        return [headline(statement), h("p.prose", statement.summary), rows(statement), notes(statement)];
      }),
    );
  show();
  return card("Solar statement", picker, body);
}

function yearPicker({ years, to }, show) {
  const choices = years.map((year) => [year.to, days(year.from, year.to)]).reverse();
  return select(
    { class: "fitted", "aria-label": "Statement year", onchange: ({ target }) => show(target.value) },
    choices,
    to,
  );
}

function headline({ true_up: amount, true_up_on: due, estimated, currency }) {
  if (amount === null) return null;
  const direction = amount > 0 ? "to pay " : amount < 0 ? "paid to you " : "";
  return figure(
    money(Math.abs(amount), currency),
    `${estimated ? "expected " : ""}${direction}at the true-up on ${day(due)}`,
  );
}

function rows({ rows: bills, metering, true_up_on: due, currency }) {
  const differsFromTrueUp = bills.some((bill) => bill.energy_charges_so_far !== bill.true_up_so_far);
  // Money comes first, since a phone shows only three columns at a time.
  const columns = [
    ["energy_charges", "Energy charges"],
    due ? ["true_up_so_far", "True-up so far"] : ["total", "Bill"],
    ["import_kwh", "Imported (kWh)"],
    ["export_kwh", "Exported (kWh)"],
    ["net_kwh", "Net (kWh)"],
    metering === "net_metering" && ["banked_kwh", "Bank (kWh)"],
    metering === "net_value" && differsFromTrueUp && ["energy_charges_so_far", "Year to date"],
    metering === "net_value" && ["banked_value", "Bank"],
  ].filter(Boolean);
  const kwh = (value) => number(Math.round(value) + 0, 0).replace("-", "−");
  const line = (bill) => [
    [h("span.whole", day(bill.to)), " ", bill.estimated ? badge("Estimate") : bill.partial && badge("Partial", "warn")],
    ...columns.map(([key]) => (key.endsWith("_kwh") ? kwh(bill[key]) : h("span.whole", money(bill[key], currency)))),
  ];
  return table(
    "Solar statement, bill by bill",
    ["Bill to", ...columns.map(([, title]) => `#${title}`)],
    bills.map(line),
  );
}
