import { go } from "../api.js";
import { barRows } from "../components/bars.js";
import { chart } from "../components/chart.js";
import { card, figure, pageHead, segmented, stats } from "../components/layout.js";
import { notes } from "../components/result.js";
import { rereadOffer } from "../components/rezoning.js";
import { savingList } from "../components/saving.js";
import { empty, loaded } from "../components/states.js";
import { fill, h } from "../dom.js";
import { addDays, days, daysBetween, label, money, number, quantity, today, wholeMoney } from "../format.js";
import { latestOf } from "./bills/latest.js";
import { beforeAfterCard } from "./overview/before-after.js";
import { endUsesCard } from "./overview/end-uses.js";
import { findingsCard } from "./overview/findings.js";

const SPANS = [
  [7, "Week"],
  [30, "30 days"],
  [90, "90 days"],
  [365, "Year"],
];
const MOST_SAVINGS = 3;
const MOST_APPLIANCES = 7;

const sum = (amounts) => amounts.reduce((a, b) => a + b, 0);

export function render(home) {
  const lead = h("span", " ");
  const content = loaded(home, async () => {
    const { imports } = await home.api.get("imports");
    if (!imports.length) {
      const begin = h("a.button.primary", { href: home.link("start/readings") }, "Add a meter file");
      return card(
        null,
        empty(
          "upload",
          "Nothing here yet",
          "One file from your utility is enough to see your use, your bills and what you could save.",
          begin,
        ),
      );
    }
    const data = await home.api.get("insights/data");
    const channels = [...data.flows, ...data.circuits];
    const first = channels.map(({ first_day }) => first_day).sort()[0];
    const last = channels
      .map(({ last_day }) => last_day)
      .sort()
      .at(-1);
    fill(lead, `Readings from ${days(first, last)}`, data.tariff && ` · ${data.tariff}`);
    const addTariff = h("a.button.primary", { href: home.link("start/tariff") }, "Add a tariff");
    const advice = loaded(home, () => savings(home));
    return [
      rereadOffer(home, imports, () => go()),
      findingsCard(home),
      h(
        "div.columns.lead",
        data.tariff
          ? h(
              "section.card.hero",
              loaded(home, () => cycle(home, last)),
            )
          : card(
              null,
              empty(
                "bills",
                "Add your tariff to see costs",
                "With the prices from your bill, Homewatt works out bills and savings.",
                addTariff,
              ),
            ),
        card("What you could save", advice),
      ),
      endUsesCard(home, { from: [first, addDays(last, -364)].sort().at(-1), to: last }, data.tariff, advice.reload),
      usage(home, data, first, last),
      beforeAfterCard(home),
    ];
  });
  return [pageHead("Overview", lead, askBox(home)), content];
}

function askBox(home) {
  const onsubmit = (event) => {
    event.preventDefault();
    go(home.link("chat"));
    history.replaceState({ question: event.target.elements.question.value }, "");
  };
  return h(
    "form.ask-box",
    { onsubmit },
    h("input", {
      name: "question",
      required: true,
      autocomplete: "off",
      "aria-label": "Ask a question",
      placeholder: "Ask: why was my bill higher?",
    }),
    h("button", "Ask"),
  );
}

async function cycle(home, lastDay) {
  const isRecent = daysBetween(lastDay, today(home)) < 62;
  const projection = isRecent && (await home.api.get("bills/projection").catch(unlessUnknowable));
  if (!projection?.bill || projection.total === null) return latestBill(home, lastDay);

  const { bill, total, so_far: soFar, previous_total: previous } = projection;
  const cash = (amount) => money(amount, home.currency);
  const use = await home.api.get("usage/query", { from: bill.from, to: bill.to, by: "day" }).catch(unlessUnknowable);
  const readDays = use?.chart?.x.filter((_, i) => use.chart.series[0].values[i] !== null) ?? [];
  const marks = Array.from({ length: daysBetween(bill.from, bill.to) + 1 }, (_, i) =>
    h("i", { class: readDays.includes(addDays(bill.from, i)) && "read" }),
  );
  return [
    h("h2", `This bill, ${days(bill.from, bill.to)}`),
    figure(cash(total), [
      "projected",
      previous !== null && `, ${cash(Math.abs(total - previous))} ${total > previous ? "more" : "less"} than the last`,
    ]),
    h("div.cycle", { "aria-hidden": "true" }, marks),
    stats([
      soFar !== null && ["So far", cash(soFar)],
      previous !== null && ["Last bill", cash(previous)],
      ["Days with readings", `${use?.coverage.days_with_data ?? 0} of ${marks.length}`],
    ]),
    notes(projection, "How this is estimated"),
  ];
}

function unlessUnknowable(error) {
  if (![404, 409, 422].includes(error.status)) throw error;
  return null;
}

async function latestBill(home, lastDay) {
  const { bills, summary } = await home.api.get("bills", { from: addDays(lastDay, -62), to: lastDay });
  const bill = bills[latestOf(bills)];
  if (!bill) return h("p", summary);
  return [
    h("h2", `Latest bill, ${days(bill.from, bill.to)}`),
    figure(
      money(bill.total, home.currency),
      bill.partial && `for the ${number(bill.coverage_percent, 0)}% of the cycle that has readings`,
    ),
    stats([
      ["Bought", quantity(bill.import_kwh, "kWh")],
      bill.export_kwh > 0 && ["Sent back", quantity(bill.export_kwh, "kWh")],
      ["Days", bill.days],
    ]),
    h(
      "p.small",
      "To project this month's bill, ",
      h("a", { href: home.link("settings/data") }, "add newer readings"),
      ".",
    ),
  ];
}

async function savings(home) {
  const advice = await home.api.get("advice").catch(unlessUnknowable);
  if (!advice) return h("p.unknown", "Savings need at least a day of readings of your use.");
  const isPriced = advice.yearly_saving !== null;
  const free = (isPriced ? advice.items : advice.kwh_items).filter((item) => !item.needs_purchase);
  const total = isPriced
    ? wholeMoney(advice.yearly_saving, home.currency)
    : `${number(sum(free.map((item) => item.yearly_kwh)), 0)} kWh`;
  return [
    free.length
      ? [
          advice.caution !== "" && h("p.small.muted", advice.caution),
          figure(total, "a year, without buying anything"),
          savingList(free.slice(0, MOST_SAVINGS), home.currency),
        ]
      : h("p.prose", advice.summary),
    isPriced && h("a.more", { href: home.link("bills/savings") }, "All savings and what-ifs"),
  ];
}

function usage(home, data, first, last) {
  const panels = h("div.stack.roomy");
  const dates = h("p.muted.small");
  const has = (flow) => data.flows.some(({ name }) => name === flow);
  const panel = (title, build) => card(title, loaded(home, build));

  function show(span) {
    const period = { from: [first, addDays(last, 1 - span)].sort().at(-1), to: last };
    const side = [
      data.circuits.length > 0 && panel("Appliances", () => appliances(home, period, data.tariff)),
      has("solar") && panel("Solar", () => solar(home, period)),
      has("export") && !has("solar") && panel("Sent to the grid", () => exported(home, period)),
    ].filter(Boolean);
    if (side.length < 2) side.push(panel("Always on", () => alwaysOn(home, period)));
    fill(dates, days(period.from, period.to));
    fill(
      panels,
      h(
        "div.columns",
        panel("Day by day", () => daily(home, period)),
        panel("Hour by hour", () => hourly(home, period)),
      ),
      h("div.columns", side),
    );
  }

  show(30);
  return [h("header.section-head", h("div", h("h2", "Your use"), dates), segmented("Period", SPANS, 30, show)), panels];
}

async function daily(home, period) {
  const [use, { rows }] = await Promise.all([
    home.api.get("usage/query", { ...period, by: "day" }),
    home.api.post("query", { periods: [{ first: period.from, last: period.to }], by: "day" }),
  ]);
  const partial = rows.length === use.chart?.x.length ? rows.map(({ value, whole }) => value !== null && !whole) : [];
  const { days: all, days_with_data: read } = use.coverage;
  const total = quantity(use.total_kwh, "kWh");
  // Where the home's whole use is not metered, this is what was bought, or what solar made.
  const measured = use.chart?.series[0].name ?? "use";
  return [
    use.daily_mean_kwh === null
      ? figure(total, `of ${measured}`)
      : figure(
          quantity(use.daily_mean_kwh, "kWh"),
          `of ${measured} a day, ${total} in all${read < all ? ` on ${read} of ${all} days` : ""}`,
        ),
    chart(use.chart && { ...use.chart, partial }, { titled: false, height: 232 }),
    notes(use),
  ];
}

async function hourly(home, period) {
  const map = await home.api.get("insights/heat-map", period);
  const [peak] = map.facts;
  return [
    peak && figure(quantity(peak.value, peak.unit), "in the heaviest hour"),
    chart(map.chart, { titled: false, height: 206 }),
    notes(map),
  ];
}

async function appliances(home, period, hasTariff) {
  const [ranking, costs] = await Promise.all([
    home.api.get("insights/appliances", period),
    hasTariff && home.api.get("costs", period).catch(unlessUnknowable),
  ]);
  const known = ranking.appliances.filter(({ estimated }) => !estimated);
  if (!known.length) return h("p.unknown", ranking.summary);
  const rowOf = (name, kwh, colour, cost) => ({
    name,
    spans: [
      {
        from: 0,
        to: kwh,
        colour,
        text: [
          `${number(kwh, kwh < 1 ? 2 : kwh < 10 ? 1 : 0)} kWh`,
          costs && h("span.cost", cost != null && money(cost, home.currency)),
        ],
      },
    ],
  });
  const partOf = (circuit) => costs?.parts?.find((part) => part.circuit === circuit);
  const nameOf = (circuit) => partOf(circuit)?.name ?? label(circuit);
  const rest = known.slice(MOST_APPLIANCES);
  const rows = known
    .slice(0, MOST_APPLIANCES)
    .map(({ name, total_kwh }) => rowOf(nameOf(name), total_kwh, "use", partOf(name)?.cost));
  if (rest.length)
    rows.push(
      rowOf(
        `${rest.length} more`,
        sum(rest.map(({ total_kwh }) => total_kwh)),
        "use",
        sum(rest.map(({ name }) => partOf(name)?.cost ?? 0)),
      ),
    );
  // Estimates have a card of their own.
  const unmeteredKwh =
    ranking.unmetered_kwh +
    sum(ranking.appliances.filter(({ estimated }) => estimated).map(({ total_kwh }) => total_kwh));
  if (unmeteredKwh > 0)
    rows.push(
      rowOf("Not metered", unmeteredKwh, "grey", costs?.parts?.find(({ name }) => name === "Not metered")?.cost),
    );
  const [top] = known;
  const ofAllPercent = (100 * top.total_kwh) / (sum(known.map(({ total_kwh }) => total_kwh)) + unmeteredKwh);
  const when = top.share_percent > ofAllPercent + 5 ? " while it was metered" : "";
  return [
    top.share_percent !== null && figure(`${number(top.share_percent, 0)}%`, `of your use${when}: ${nameOf(top.name)}`),
    barRows(rows),
    notes({ notes: [...ranking.notes, ...(costs?.notes ?? [])] }),
  ];
}

async function solar(home, period) {
  const made = await home.api.get("insights/solar", period);
  const share = made.self_sufficiency_percent;
  return [
    figure(quantity(made.solar_kwh, "kWh"), share === null ? "made" : `made, meeting ${number(share, 0)}% of your use`),
    chart(made.chart, { height: 200 }),
    notes(made),
  ];
}

async function exported(home, period) {
  const sent = await home.api.get("usage/query", { ...period, circuits: "export", by: "day" });
  return [
    figure(quantity(sent.total_kwh, "kWh"), "of spare solar"),
    chart(sent.chart, { titled: false, height: 200 }),
    notes({ notes: ["Your meter does not see the solar that you use at home.", ...sent.notes] }),
  ];
}

async function alwaysOn(home, period) {
  const load = await home.api.get("insights/always-on", period);
  if (load.watts === null) return h("p.unknown", load.summary);
  // By the month: these days' level is not the year's, whose cost is in "Where the money goes".
  const cost =
    load.yearly_cost == null ? "" : `, about ${wholeMoney(load.yearly_cost / 12, home.currency)} a month at that level`;
  return [
    figure(quantity(Math.round(load.watts), "W"), `never switches off${cost}`),
    chart(load.chart, { height: 200 }),
    notes(load),
  ];
}
