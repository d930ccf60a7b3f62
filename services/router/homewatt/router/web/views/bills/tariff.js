import { go } from "../../api.js";
import { chart } from "../../components/chart.js";
import { askFor, openDialog } from "../../components/dialog.js";
import { card, disclosure, items, table } from "../../components/layout.js";
import { notes } from "../../components/result.js";
import { loaded, toast } from "../../components/states.js";
import { tariffPicker } from "../../components/tariff-picker.js";
import { h } from "../../dom.js";
import { count, day, moment, price, today } from "../../format.js";
import { comparison } from "./comparison.js";

export const tariff = (home) =>
  loaded(home, async () => {
    const { changes } = await home.api.get("tariff/history");
    const wasRemoved = (error) => (error.code === "NO_TARIFF" && changes.length ? null : Promise.reject(error));
    const own = await home.api.get("tariff").catch(wasRemoved);
    if (own) return [current(home, own, changes), comparison(home)];
    return card(
      "No tariff",
      h("p", h("a.button.primary", { href: home.link("start/tariff") }, "Add a tariff")),
      history(home, changes),
    );
  });

/** The rates in force that day, from a tariff in Homewatt's own format. */
function ratesOn({ changes = [], ...first }, date) {
  const rates = Object.assign(first, ...changes.filter(({ from }) => from <= date));
  return Object.fromEntries(
    Object.entries(rates).filter(([name, value]) => value !== null || name === "true_up_month"),
  );
}

function current(home, own, changes) {
  const date = today(home);
  const rates = ratesOn(own.tariff, date);
  const saved = ({ name, effective_from }) => {
    toast(
      effective_from > date
        ? `Your tariff will be ${name} from ${day(effective_from)}.`
        : `Your tariff is now ${name}.`,
    );
    go();
  };
  const change = () => openDialog("Change your tariff", () => tariffPicker(home, saved, { replacing: rates }));
  const cells = ({ name, when, prices }) => [
    [name, h("small", when)],
    prices.map((each) => price(each, home.currency)).join(", then "),
  ];
  const coming = (own.tariff.changes ?? []).filter(({ from }) => from > date);
  const estimate = rates.caveats?.find((caveat) => caveat.startsWith("Prices estimated"));
  return card(
    null,
    h("header", h("h2", own.name), h("button.small", { onclick: change }, "Change tariff")),
    estimate && h("p.muted", estimate),
    own.effective_from > date && h("p.muted", `It starts on ${day(own.effective_from)}. Earlier days have no tariff.`),
    coming.map(({ from, name }) => h("p.muted", `From ${day(from)}: ${name ?? "new prices"}.`)),
    h(
      "div.columns",
      table("Prices", ["When", "#A kWh"], own.periods.map(cells)),
      own.varies_by_hour ? chart(own.chart) : h("p.prose", own.summary),
    ),
    notes({ notes: [own.summary, ...own.notes] }, "Other charges and notes"),
    changes.length > 0 && disclosure("History", history(home, changes)),
  );
}

function history(home, changes) {
  const entry = ({ id, at, what }, later) => {
    const undo = async () => {
      const { summary, billing_day } = await home.api.post("tariff/undo", { change: id });
      if (billing_day) await home.api.put("", { billing_day });
      toast(billing_day ? `${summary} Bills start on day ${billing_day} again.` : summary);
      go();
    };
    const consequence = `${what}. The tariff goes back to what it was before this${later ? `, so ${count(later, "later change")} will be undone too` : ""}.`;
    const onclick = () => askFor("Undo this change?", "Undo it", undo, h("p", consequence));
    return {
      title: what,
      detail: moment(at, home),
      aside: h("button.small", { onclick, "aria-label": `Undo: ${what}` }, "Undo"),
    };
  };
  return items(changes.map(entry));
}
