// A tariff typed in from a bill.

import { h } from "../dom.js";
import { currencySign, number } from "../format.js";
import { icon } from "../icons.js";
import { field, fields, form, select, valuesOf, withoutBlanks } from "./forms.js";
import { disclosure } from "./layout.js";

const PRICED_IN_CENTS = ["USD", "EUR", "GBP", "CAD", "AUD", "NZD", "CHF", "SGD"];
const HIGHEST_LIKELY_PRICE = 2;
const DAYS = [["", "Every day"], ["weekdays", "Weekdays"], ["weekends", "Weekends"]];
const METERING = [
  ["", "No solar, or exports earn nothing"],
  ["net_billing", "Exports earn a set price"],
  ["net_metering", "Exports cancel what I buy"],
  ["buy_all_sell_all", "All my solar is sold"],
];

/** Rows that can be added and removed. `read()` gives each row's values. */
function repeating(noun, addText, makeFields) {
  const rows = h("div.stack");
  const add = () => {
    const remove = h("button.quiet.square", { type: "button", "aria-label": `Remove this ${noun}`, onclick: () => row.remove() }, icon("close"));
    const row = h("div.repeated", { role: "group", "aria-label": noun }, fields(makeFields()), remove);
    rows.append(row);
    row.querySelector("input").focus();
  };
  const button = h("button.small", { type: "button", onclick: add }, icon("plus"), addText);
  return { rows, button, read: () => [...rows.children].map(valuesOf) };
}

function tariffFrom(values, periods, tiers) {
  const steps = tiers.toSorted((a, b) => a.above - b.above);
  const prices = [values.price, ...steps.map(({ tier_price }) => tier_price)];
  const standard = steps.length
    ? { tiers: prices.map((price, i) => withoutBlanks({ price, up_to: steps[i]?.above ?? null })) }
    : { price: values.price };
  const timed = periods.map(({ period, period_price, start, end, days, season }) =>
    withoutBlanks({ name: period, price: period_price, hours: `${start}-${end === "00:00" ? "24:00" : end}`, days, season }),
  );
  return withoutBlanks({
    name: values.name,
    energy: [...timed, { name: timed.length ? "Other times" : "Energy", ...standard }],
    fixed: values.fixed ? [{ name: "Fixed charge", amount: values.fixed, per: values.per }] : null,
    riders: values.delivery ? [{ name: "Delivery", price: values.delivery }] : null,
    taxes: values.tax ? [{ name: "Tax", percent: values.tax }] : null,
    metering: values.metering ?? (values.export_price === null ? null : "net_billing"),
    export_price: values.export_price,
  });
}

/** Where a kWh costs a fraction of the currency, a large price is one that was typed in cents. */
function priceBox(name, currency, more) {
  const oninput = ({ target }) => {
    const looksLikeCents = PRICED_IN_CENTS.includes(currency) && target.valueAsNumber > HIGHEST_LIKELY_PRICE;
    target.setCustomValidity(looksLikeCents ? `That looks like cents or pence. Enter it as ${number(target.valueAsNumber / 100, 6)}.` : "");
  };
  return { name, type: "number", inputmode: "decimal", oninput, ...more };
}

export function tariffForm(home, action, save) {
  const sign = currencySign(home.currency);
  const amount = (name, more) => ({ name, type: "number", inputmode: "decimal", ...more });
  const perKwh = (name, more) => priceBox(name, home.currency, more);
  const periods = repeating("time-of-use period", "A price for certain hours", () => [
    field("Period", { name: "period", value: "Peak", required: true, maxlength: 60 }),
    field(`Its price (${sign} a kWh)`, perKwh("period_price", { required: true })),
    field("Days", select({ name: "days" }, DAYS)),
    field("From", { name: "start", type: "time", value: "16:00", required: true }),
    field("Until", { name: "end", type: "time", value: "21:00", required: true }),
    field("Months", { name: "season", placeholder: "All year, or Jun-Sep" }),
  ]);
  const tiers = repeating("tier", "A price above some kWh", () => [
    field("Above (kWh a bill)", amount("above", { required: true, min: 1 })),
    field(`Tier's price (${sign} a kWh)`, perKwh("tier_price", { required: true })),
  ]);
  return form(
    action,
    (values) => save(tariffFrom(values, periods.read(), tiers.read())),
    fields(
      field("Name", { name: "name", value: "My tariff", required: true, maxlength: 80 }),
      field(`Price (${sign} a kWh)`, perKwh("price", { required: true, placeholder: "0.145" })),
      field(`Fixed charge (${sign})`, amount("fixed", { min: 0, placeholder: "None" })),
      field("Charged", select({ name: "per" }, [["month", "Each month"], ["day", "Each day"]])),
    ),
    periods.rows,
    tiers.rows,
    h("div.row", periods.button, tiers.button),
    disclosure(
      "Delivery, tax and solar",
      fields(
        field(`Delivery (${sign} a kWh)`, perKwh("delivery")),
        field("Tax (%)", amount("tax", { min: 0, max: 100 })),
        field("Solar", select({ name: "metering" }, METERING)),
        field(`Exports earn (${sign} a kWh)`, perKwh("export_price")),
      ),
    ),
  );
}
