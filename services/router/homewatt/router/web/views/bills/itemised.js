import { chart } from "../../components/chart.js";
import { openDialog } from "../../components/dialog.js";
import { field, fields, form, select } from "../../components/forms.js";
import { badge, card, figure, table } from "../../components/layout.js";
import { bullets, notes, result } from "../../components/result.js";
import { empty, loaded } from "../../components/states.js";
import { fill, h } from "../../dom.js";
import { count, currencySign, day, days, money, number, price, quantity } from "../../format.js";
import { latestOf } from "./latest.js";
import { solarStatement } from "./solar-statement.js";

export const itemised = (home) =>
  loaded(home, async () => {
    const all = await home.api.get("bills");
    const { bills } = all;
    if (!bills.length) return card(null, empty("bills", "No bills yet", all.summary));

    const detail = h("div.columns");
    const show = (index) => fill(detail, lines(home, bills[index]), change(home, bills[index], bills[index - 1]));
    const start = latestOf(bills);
    const choices = bills
      .map((bill, i) => [i, days(bill.from, bill.to) + (bill.partial ? " (partial)" : "")])
      .reverse();
    show(start);
    return [
      h(
        "div.row",
        select(
          { class: "fitted", "aria-label": "Billing cycle", onchange: ({ target }) => show(Number(target.value)) },
          choices,
          start,
        ),
      ),
      detail,
      bills.some(({ export_kwh }) => export_kwh > 0) && solarStatement(home),
      bills.length > 1 &&
        card("Bill by bill", h("p.prose", all.summary), chart(byMonth(all), { titled: false }), notes(all)),
    ];
  });

/** Each bill under the month in which it starts, so that the axis reads evenly. */
function byMonth({ bills, chart: totals }) {
  const x = bills.map(
    ({ from, partial }) => day(from, { day: undefined, year: "numeric" }) + (partial ? " (partial)" : ""),
  );
  return totals && { ...totals, x, series: [{ name: "Total", values: bills.map(({ total }) => total) }] };
}

function lines(home, bill) {
  const basis = ({ quantity: amount, unit, price: each }) => {
    if (amount === null || each === null || ["subtotal", "bill"].includes(unit)) return null;
    const plural = ["day", "month"].includes(unit) && amount !== 1 ? "s" : "";
    return h("small", `${number(amount, 2)} ${unit}${plural} × ${price(each, home.currency)}`);
  };
  const total = money(bill.total, home.currency);
  const sent = bill.export_kwh > 0 ? ` bought and ${quantity(bill.export_kwh, "kWh")} sent back` : "";
  return card(
    ["Itemised ", bill.partial && badge("Partial", "warn")],
    figure(total, `for ${quantity(bill.import_kwh, "kWh")}${sent} over ${count(bill.days, "day")}`),
    table(
      "The bill's lines",
      ["Charge", "#Amount"],
      bill.lines.map((line) => [[line.name, basis(line)], money(line.amount, home.currency)]),
      ["Total", total],
    ),
    bullets(bill.notes),
    h("div.row", h("button.small", { onclick: () => checkPaperBill(home, bill) }, "Check against your paper bill")),
  );
}

function change(home, bill, before) {
  const explain = async () => {
    if (!before) return h("p.unknown", "This is the first bill in your readings, so there is none to compare it with.");
    const why = await home.api.get("insights/bill-change", {
      from: bill.from,
      to: bill.to,
      other_from: before.from,
      other_to: before.to,
    });
    return [
      figure(
        money(Math.abs(why.difference), home.currency),
        `${why.difference > 0 ? "more" : "less"} than the bill before`,
      ),
      chart(why.chart, { titled: false }),
      notes({ notes: [why.summary, ...why.notes] }, "In words"),
    ];
  };
  return card("Why it changed", loaded(home, explain));
}

function checkPaperBill(home, bill) {
  openDialog("Check your paper bill", () =>
    form(
      "Compare",
      async (values) => result(await home.api.get("bills/check", values)),
      fields(
        field("First day", { name: "from", type: "date", value: bill.from, required: true }),
        field("Last day", { name: "to", type: "date", value: bill.to, required: true }),
        field(`Its total (${currencySign(home.currency)})`, { name: "total", type: "number", required: true }),
        field("Its kWh, if shown", { name: "kwh", type: "number", min: 0 }),
      ),
    ),
  );
}
