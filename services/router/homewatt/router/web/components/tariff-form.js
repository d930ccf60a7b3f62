// A tariff typed in from a bill, or edited. What the form does not show is kept as it was.

import { h } from "../dom.js";
import { currencySign, number } from "../format.js";
import { icon } from "../icons.js";
import { field, fields, form, select, valuesOf, withoutBlanks } from "./forms.js";
import { disclosure } from "./layout.js";

const PRICED_IN_CENTS = ["USD", "EUR", "GBP", "CAD", "AUD", "NZD", "CHF", "SGD"];
const HIGHEST_LIKELY_PRICE = 2.5;
const BLANK = { name: "My tariff", energy: [{}] };
const DAYS = [
  ["", "Every day"],
  ["weekdays", "Weekdays"],
  ["weekends", "Weekends"],
];
const METERING = [
  ["", "No solar, or exports earn nothing"],
  ["net_billing", "Feed-in tariff or net billing: exports earn a set price"],
  ["net_metering", "Net metering: exports cancel the kWh that I buy"],
  ["net_value", "Net metering, as in California: exports earn their hour's price"],
  ["buy_all_sell_all", "All my solar is sold"],
];
export const MONTHS = Array.from({ length: 12 }, (_, i) => [
  String(i + 1),
  new Date(2000, i).toLocaleString("en", { month: "long" }),
]);

const amount = (name, value, more) => ({ name, value, type: "number", inputmode: "decimal", ...more });

/** Where a kWh costs a fraction of the currency, a large price is one that was typed in cents. */
export function priceBox(name, currency, more) {
  const oninput = ({ target }) => {
    const looksLikeCents = PRICED_IN_CENTS.includes(currency) && Math.abs(target.valueAsNumber) > HIGHEST_LIKELY_PRICE;
    target.setCustomValidity(
      looksLikeCents ? `That looks like cents or pence. Enter it as ${number(target.valueAsNumber / 100, 6)}.` : "",
    );
  };
  return amount(name, null, { oninput, ...more });
}

/** Rows that can be added and removed. `makeRow(entry)` gives a row's `view`, and how to `read` it. */
function repeating(noun, addText, entries, fresh, makeRow) {
  const rows = h("div.stack");
  const add = (entry) => {
    const { view, read } = makeRow(entry);
    const remove = h(
      "button.quiet.square",
      { type: "button", "aria-label": `Remove this ${noun}`, onclick: () => row.remove() },
      icon("close"),
    );
    const row = Object.assign(h("div.repeated", { role: "group", "aria-label": noun }, view, remove), { read });
    return rows.appendChild(row);
  };
  entries.forEach(add);
  const button = h(
    "button.small",
    { type: "button", onclick: () => add(fresh).querySelector("input").focus() },
    icon("plus"),
    addText,
  );
  return { rows, button, read: () => [...rows.children].map((row) => row.read()) };
}

/** A price, or tiers, as the first price and the steps above it. */
const firstPrice = ({ price, tiers }) => price ?? tiers?.[0].price;
const stepsOf = ({ tiers = [] }) =>
  tiers.slice(1).map(({ price }, i) => ({ above: tiers[i].up_to, tier_price: price }));

function priced(entry, first, steps) {
  const sorted = steps.toSorted((a, b) => a.above - b.above);
  const tiers = [first, ...sorted.map(({ tier_price }) => tier_price)].map((price, i) =>
    withoutBlanks({ price, up_to: sorted[i]?.above ?? null }),
  );
  return withoutBlanks({ ...entry, price: steps.length ? null : first, tiers: steps.length ? tiers : null });
}

const group = (...content) => h("div.contents", content);

function stepFields(home, { tiers_per }, { above, tier_price }) {
  return group(
    field(
      `Above (kWh a ${tiers_per === "day" ? "day" : "bill"})`,
      amount("above", above, { required: true, min: 0.01 }),
    ),
    field(
      `Then (${currencySign(home.currency)} a kWh)`,
      priceBox("tier_price", home.currency, { value: tier_price, required: true }),
    ),
  );
}

function windowFields({ days = "", hours, season }) {
  return fields(
    field("Hours", { name: "hours", value: hours, placeholder: "All day" }),
    field(
      "Days",
      select({ name: "days" }, DAYS.some(([value]) => value === days) ? DAYS : [...DAYS, [days, days]], days),
    ),
    field("Months", { name: "season", value: season, placeholder: "All, or Jun-Sep" }),
  );
}

function periodRow(home, period) {
  const head = group(
    field("Period", { name: "period", value: period.name ?? "Energy", required: true, maxlength: 200 }),
    field(
      `Its price (${currencySign(home.currency)} a kWh)`,
      priceBox("period_price", home.currency, { value: firstPrice(period), required: true }),
    ),
  );
  const [steps, windows] = [
    stepsOf(period).map((step) => stepFields(home, period, step)),
    period.when.map(windowFields),
  ];
  const read = () => {
    const { period: name, period_price } = valuesOf(head);
    return priced(
      { ...period, name, when: windows.map((each) => withoutBlanks(valuesOf(each))) },
      period_price,
      steps.map(valuesOf),
    );
  };
  return { view: h("div.stack", fields(head, steps), windows), read };
}

/** A box for each entry that is one figure. Emptying it removes the entry. */
function figures(entries, key, title, box = (value) => amount(key, value)) {
  const boxes = entries.map((entry) => !entry.tiers && field(title(entry), box(entry[key])));
  const read = () =>
    entries
      .map((entry, i) => (boxes[i] ? { ...entry, ...valuesOf(boxes[i]) } : entry))
      .filter((entry) => entry[key] !== null);
  return { boxes, read, unshown: entries.filter((entry) => entry.tiers) };
}

function otherCharges(home, rates, otherFixed) {
  const sign = currencySign(home.currency);
  const perKwh = (value) => priceBox("price", home.currency, { value });
  const percent = (value) => amount("percent", value, { min: -100, max: 100 });
  return {
    fixed: figures(otherFixed, "amount", ({ name = "Fixed charge", per = "month" }) => `${name} (${sign} a ${per})`),
    riders: figures(rates.riders ?? [{ name: "Delivery" }], "price", ({ name }) => `${name} (${sign} a kWh)`, perKwh),
    controlled_load: figures(
      rates.controlled_load ?? [],
      "price",
      ({ name = "Controlled load" }) => `${name} (${sign} a kWh)`,
      perKwh,
    ),
    demand: figures(rates.demand ?? [], "price", ({ name = "Demand" }) => `${name} (${sign} a kW)`),
    minimum: figures(
      rates.minimum ? [rates.minimum] : [],
      "amount",
      ({ per = "month" }) => `Minimum bill (${sign} a ${per})`,
    ),
    credits: figures(rates.credits ?? [], "amount", ({ name = "Credit" }) => `${name} (${sign} off)`),
    discounts: figures(rates.discounts ?? [], "percent", ({ name = "Discount" }) => `${name} (% off)`, percent),
    taxes: figures(rates.taxes ?? [{}], "percent", ({ name = "Tax" }) => `${name} (%)`, percent),
  };
}

function solarFields(home, { metering = "", export_price, true_up_price, true_up_month = 12 }, asCandidate) {
  const perKwh = (title, name, value) =>
    field(`${title} (${currencySign(home.currency)} a kWh)`, priceBox(name, home.currency, { value }));
  const kinds = asCandidate ? METERING.with(0, ["", "As on my own tariff"]) : METERING;
  const kind = select({ name: "metering", onchange: () => showNetting() }, kinds, metering);
  const netting = group(
    field(
      "Settled each year in",
      select({ name: "true_up_month" }, [...MONTHS, ["", "Never"]], String(true_up_month ?? "")),
    ),
    perKwh("A year's surplus earns", "true_up_price", true_up_price),
  );
  const paid = perKwh("Exports earn", "export_price", export_price);
  function showNetting() {
    paid.hidden = ["net_metering", "net_value"].includes(kind.value);
    netting.hidden = !paid.hidden;
    for (const part of [paid, netting])
      for (const input of part.querySelectorAll("input")) input.disabled = part.hidden;
  }
  showNetting();
  const read = () => {
    if (paid.hidden) return { metering: kind.value, ...valuesOf(netting) };
    const { export_price } = valuesOf(paid);
    // Choosing "earn nothing" overrules the price that was there; typing a price overrules "earn nothing".
    const earnsNothing = !kind.value && (metering || export_price === null);
    return earnsNothing
      ? { metering: null, export_price: null }
      : { metering: kind.value || "net_billing", export_price };
  };
  const insist = () => {
    kind.prepend(h("option", { value: "" }, "How are your exports paid?"));
    Object.assign(kind, { required: true, selectedIndex: 0 });
  };
  return { view: [fields(field("Solar", kind)), fields(paid, netting)], read, insist };
}

/** `rates` fills the form. `save` is given the fields that the form covers, in Homewatt's own format. */
export function tariffForm(home, action, save, { rates = BLANK, asCandidate = false } = {}) {
  const sign = currencySign(home.currency);
  const standard = rates.energy.find((period) => !period.when);
  const [fixed = {}, ...otherFixed] = rates.fixed ?? [];
  const peak = { name: "Peak", when: [{ hours: "16:00-21:00" }] };
  const periods = repeating(
    "period",
    "A price for certain hours",
    rates.energy.filter((period) => period.when),
    peak,
    (period) => periodRow(home, period),
  );
  const tiers = repeating("tier", "A price above some kWh", stepsOf(standard ?? {}), {}, (step) => {
    const view = fields(stepFields(home, standard, step));
    return { view, read: () => valuesOf(view) };
  });
  const priceHint =
    rates.series || rates.octopus ? "Added to the published prices." : rates.energy.length > 1 && "At all other times.";
  const main = fields(
    field("Name", { name: "name", value: rates.name ?? BLANK.name, required: true, maxlength: 200 }),
    standard &&
      field(
        `Price (${sign} a kWh)`,
        priceBox("price", home.currency, { value: firstPrice(standard), required: true, placeholder: "0.145" }),
        priceHint,
      ),
    field(`${fixed.name ?? "Fixed charge"} (${sign})`, amount("fixed", fixed.amount, { placeholder: "None" })),
    field(
      "Charged",
      select(
        { name: "per" },
        [
          ["month", "Each month"],
          ["day", "Each day"],
          ["year", "Each year"],
        ],
        fixed.per,
      ),
    ),
  );
  const [others, solar] = [otherCharges(home, rates, otherFixed), solarFields(home, rates, asCandidate)];
  const unshown = Object.values(others).flatMap((each) => each.unshown.map(({ name = "Demand" }) => name));

  function read() {
    const values = valuesOf(main);
    const charges = Object.fromEntries(Object.entries(others).map(([name, each]) => [name, each.read()]));
    const energy = periods.read();
    if (standard) {
      const name = standard.name ?? (energy.length && rates.energy.length === 1 ? "Other times" : "Energy");
      const place = rates.energy.length > 1 ? rates.energy.indexOf(standard) : energy.length;
      energy.splice(place, 0, priced({ ...standard, name }, values.price, tiers.read()));
    }
    const ownFixed = values.fixed === null ? [] : [{ ...fixed, amount: values.fixed, per: values.per }];
    return {
      name: values.name,
      energy,
      ...charges,
      fixed: [...ownFixed, ...charges.fixed],
      minimum: charges.minimum[0] ?? null,
      ...solar.read(),
    };
  }

  const more = disclosure(
    "Delivery, tax and solar",
    fields(Object.values(others).map((each) => each.boxes)),
    solar.view,
    unshown.length > 0 && h("p.small.muted", `These have tiers, and stay as they are: ${unshown.join(", ")}.`),
  );
  // Left folded away, the choice would be missed, and every export billed as worth nothing.
  const askAboutExports = ({ has_exports }) => {
    if (!has_exports || more.open) return;
    solar.insist();
    more.open = true;
  };
  if (rates === BLANK && !asCandidate) home.api.get("tariff/draft/sources").then(askAboutExports, () => {});
  const exactness =
    rates === BLANK && h("p.muted", "Costs will be as exact as the prices that you copy from your bill.");
  return form(
    action,
    () => save(read()),
    exactness,
    main,
    tiers.rows,
    periods.rows,
    h("div.row", periods.button, standard && tiers.button),
    more,
  );
}
