// What a question was taken to mean, as chips. Each opens a form that asks it again, changed.

import { openDialog } from "../../components/dialog.js";
import { choices, field, fields, form, select, tick } from "../../components/forms.js";
import { EDITORS } from "../../components/purchase-editors.js";
import { loaded } from "../../components/states.js";
import { h } from "../../dom.js";
import { label } from "../../format.js";

const QUANTITIES = {
  energy: "Energy",
  cost: "Cost",
  price: "Price a kWh",
  power: "Mean power",
  peak_power: "Peak power",
  lowest_power: "Lowest power",
  runs: "Runs",
  hours_on: "Running time",
  hours: "Number of hours",
  days: "Number of days",
  temperature: "Mean temperature",
  high_temperature: "High temperature",
  low_temperature: "Low temperature",
};
const STRETCHES = {
  "15min": "Quarter hour",
  hour: "Hour",
  night: "Night",
  day: "Day",
  weekend: "Weekend",
  week: "Week",
  month: "Month",
  bill: "Bill",
  season: "Season",
  year: "Year",
};
const GROUPINGS = { ...STRETCHES, weekday: "Day of the week", hour_of_day: "Hour of the day", circuit: "Appliance" };
const STATISTICS = {
  highest: "Highest",
  lowest: "Lowest",
  mean: "Mean",
  median: "Median",
  range: "Highest less lowest",
  count: "How many",
  list: "Which ones",
  first: "First",
  last: "Last",
  streak: "Longest run",
  rise: "Largest rise",
  fall: "Largest fall",
};
const RELATIONS = { above: "Above", below: "Below", at_least: "At least", at_most: "At most" };
const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const FLOWS = ["solar", "import", "export"];
// Parts that the form can keep or drop, but not set.
const KEPT = ["skip", "when", "versus", "out_of", "margin"];

export function understood(home, turn, ask) {
  const change = (request, part) => () => edit(home, request, turn.understood ?? [], part, ask);
  if (!turn.request) {
    const isLost = turn.route === "analysis" && turn.asks;
    return (
      isLost && h("p", h("button.small", { onclick: change({ kind: "query" }) }, "Choose the parts of a question"))
    );
  }
  const chips = turn.understood.filter(({ part }) => part !== "kind");
  if (turn.request.kind === "tariff" || !chips.length) return null;
  return h(
    "div.understood",
    { role: "group", "aria-label": "What was understood. Choose a part to change it." },
    chips.map(({ part, label: text }) => h("button.chip", { onclick: change(turn.request, part) }, text)),
  );
}

function edit(home, request, chips, part, ask) {
  openDialog("Change the question", (close) =>
    loaded(home, async () => {
      const { circuits } = await home.api.get("usage");
      const names = Object.keys(circuits ?? {});
      const purchase =
        request.kind === "what_if" && EDITORS[request.change]?.(home, request[request.change] ?? {}, names);
      const submit = async (values) => {
        ask(
          "The same, with my changes",
          purchase ? { ...request, [request.change]: purchase.read() } : changed(request, values),
        );
        close();
      };
      const content = form("Ask this", submit, purchase ? purchase.view : controls(request, chips, names));
      setTimeout(() => content.querySelector(`[name^="${part}"]`)?.focus());
      return content;
    }),
  );
}

const menu = (title, name, options, current, none) =>
  field(title, select({ name }, [...(none ? [["", none]] : []), ...Object.entries(options)], current ?? ""));
const clockOf = (hour) =>
  hour == null ? "" : `${String(Math.floor(hour) % 24).padStart(2, "0")}:${String(60 * (hour % 1)).padStart(2, "0")}`;
const hourOf = (clock) => clock && Number(clock.slice(0, 2)) + Math.round(Number(clock.slice(3)) / 15) / 4;
const clock = (title, name, hour) => field(title, { name, type: "time", step: 900, value: clockOf(hour) });

function controls(request, chips, circuits) {
  const named = (title, name, known) => {
    const all = [...new Set([...known, ...(request[name] ?? [])])];
    return (
      all.length > 0 &&
      choices(
        title,
        { name },
        all.map((one) => [one, label(one)]),
        request[name],
      )
    );
  };
  const number = (title, name) => field(title, { name, type: "number", value: request[name] ?? "" });
  if (request.kind === "advise") return named("Appliances", "of", circuits);
  if (request.kind === "what_if") {
    const isOfCircuits = ["move", "use"].includes(request.change);
    return [
      isOfCircuits && named("Appliances", "of", circuits),
      fields(
        number("Size of the change", "amount"),
        clock("Starting at", "hour", request.hour),
        number("Purchase price", "price"),
      ),
    ];
  }
  const isQuery = request.kind === "query";
  const [periods, [hours]] = [request.periods ?? [], request.hours ?? []];
  const dates = (name, days, title = "") => [
    field(`${title}From`, { name: `${name}_first`, type: "date", value: days?.at(0)?.first ?? "" }),
    field("To", { name: `${name}_last`, type: "date", value: days?.at(-1)?.last ?? "" }),
  ];
  return [
    isQuery &&
      fields(
        menu("Figure", "quantity", QUANTITIES, request.quantity),
        menu("As an average for each", "per", { ...STRETCHES, run: "Run" }, request.per, "No, in all"),
      ),
    named("Only these (none is the whole home)", "of", [...circuits, ...(isQuery ? FLOWS : [])]),
    isQuery && named("Leaving out", "less", circuits),
    fields(
      dates("periods", periods),
      clock("Hours from", "hours_start", hours?.start),
      clock("Until", "hours_end", hours?.end),
    ),
    choices(
      "Days (none is every day)",
      { name: "weekdays" },
      WEEKDAYS.map((day) => [day, label(day)]),
      request.weekdays,
    ),
    isQuery && [
      fields(
        menu("Tariff hours", "priced", { peak: "Peak", off_peak: "Off-peak" }, request.priced, "All"),
        menu("Grouped by", "by", GROUPINGS, request.by, "Nothing"),
        menu("Of the groups", "statistic", STATISTICS, request.statistic, "Show each"),
      ),
      fields(
        menu("Only groups or days that are", "limit_relation", RELATIONS, null, "Any"),
        field("This amount", { name: "limit_amount", type: "number" }),
      ),
      !request.versus && fields(dates("against", null, "Against: ")),
    ],
    chips
      .filter(({ part }) => KEPT.includes(part))
      .map(({ part, label: text }) => tick(`Keep: ${text}`, { name: `${part}_kept`, value: "yes", checked: true })),
  ];
}

function changed(request, values) {
  if (request.kind === "advise") return { ...request, of: values.of ?? [] };
  if (request.kind === "what_if") return { ...request, ...values, hour: hourOf(values.hour) };
  const days = (name) => {
    const [first, last] = [values[`${name}_first`], values[`${name}_last`]];
    return first || last ? [{ first: first ?? last, last: last ?? first }] : [];
  };
  const [before, [period]] = [request.periods ?? [], days("periods")];
  const isSameSpan = period?.first === before.at(0)?.first && period?.last === before.at(-1)?.last;
  const isSameHours = ["start", "end"].every(
    (end) => (values[`hours_${end}`] ?? "") === clockOf(request.hours?.[0]?.[end]),
  );
  const hours =
    values.hours_start || values.hours_end
      ? [{ start: hourOf(values.hours_start) || 0, end: hourOf(values.hours_end) || 24 }]
      : [];
  const scope = {
    of: values.of ?? [],
    weekdays: values.weekdays,
    periods: isSameSpan ? before : days("periods"),
    hours: isSameHours ? request.hours : hours,
  };
  const next = { ...request, ...scope };
  for (const part of KEPT) if (values[`${part}_kept`]?.length === 0) delete next[part];
  if (request.kind !== "query") return next;

  Object.assign(scope, { less: values.less ?? [], priced: values.priced });
  const { quantity, per, statistic, limit_relation: relation, limit_amount: amount } = values;
  const by = values.by ?? (statistic && "day");
  Object.assign(next, scope, { quantity, per, by, statistic });
  if (relation && amount !== null)
    next.when = [
      ...(next.when ?? []),
      {
        unit: by in STRETCHES || by === "circuit" ? by : "day",
        quantity,
        of: scope.of,
        relation,
        amount,
        within: true,
      },
    ];
  if (days("against").length) next.versus = { ...scope, when: next.when, periods: days("against") };
  // The other side follows each change to a part that the two had in common.
  for (const side of ["versus", "out_of"].filter((name) => request[name] && next[name])) {
    const shared = Object.keys(scope).filter(
      (name) => JSON.stringify(request[side][name]) === JSON.stringify(request[name]),
    );
    next[side] = { ...request[side], ...Object.fromEntries(shared.map((name) => [name, scope[name]])) };
  }
  return next;
}
