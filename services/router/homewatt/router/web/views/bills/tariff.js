import { go } from "../../api.js";
import { chart } from "../../components/chart.js";
import { openDialog, removal } from "../../components/dialog.js";
import { badge, card, disclosure, figure, row, table } from "../../components/layout.js";
import { bullets, notes } from "../../components/result.js";
import { loaded, toast } from "../../components/states.js";
import { tariffPicker } from "../../components/tariff-picker.js";
import { h } from "../../dom.js";
import { money, price, wholeMoney } from "../../format.js";

export const tariff = (home) =>
  loaded(home, async () => {
    const own = await home.api.get("tariff");
    return [current(home, own), card("Would another tariff cost less?", loaded(home, (reload) => comparison(home, reload)))];
  });

function current(home, own) {
  const change = () =>
    openDialog("Change your tariff", () =>
      tariffPicker(home, ({ name }) => {
        toast(`Your tariff is now ${name}.`);
        go();
      }, { replacing: true }),
    );
  const cells = ({ name, when, prices }) => [[name, h("small", when)], prices.map((each) => price(each, home.currency)).join(", then ")];
  return card(
    null,
    h("header", h("h2", own.name), h("button.small", { onclick: change }, "Change tariff")),
    h(
      "div.columns",
      table("Prices", ["When", "#A kWh"], own.periods.map(cells)),
      own.varies_by_hour ? chart(own.chart) : h("p.prose", own.summary),
    ),
    notes({ notes: [own.summary, ...own.notes] }, "Other charges and notes"),
  );
}

async function comparison(home, reload) {
  const compared = await home.api.get("tariff/comparison");
  const add = () =>
    openDialog("Add a tariff to compare", (close) =>
      tariffPicker(home, () => {
        close();
        reload();
      }, { asCandidate: true }),
    );
  const title = ({ id, name, origin }) => {
    const remove = () => home.api.delete(`tariff/candidates/${encodeURIComponent(id)}`).then(reload);
    if (origin === "candidate") return [name, " ", removal("Remove", name, "It will no longer be compared.", remove)];
    return [name, " ", origin === "example" ? badge("Example") : badge("Yours", "good")];
  };
  const cash = (amount) => (amount === null ? "No data" : money(amount, home.currency));
  const difference = (saving) => (saving ? h(saving > 0 ? "span.gain" : "span.muted", `${cash(Math.abs(saving))} ${saving > 0 ? "less" : "more"}`) : "");
  const cells = (each) => [title(each), [cash(each.cost), h("small", difference(each.saving))], [cash(each.cost_if_moved), h("small", difference(each.saving_if_moved))]];
  const [best] = compared.tariffs;
  return [
    best?.saving > 0
      ? figure(`${wholeMoney(best.saving, home.currency)} less`, `over ${Math.round(compared.days)} days on ${best.origin === "example" ? "the example " : ""}${best.name}`)
      : h("p.prose", compared.summary),
    table("Tariffs compared", ["Tariff", "#As you live now", "#With loads moved"], compared.tariffs.map(cells)),
    disclosure("Assumptions and notes", bullets([...compared.notes, ...compared.tariffs.flatMap(({ name, notes }) => notes.map((note) => `${name}: ${note}`))])),
    row(h("button.small", { onclick: add }, "Add a tariff to compare")),
  ];
}
