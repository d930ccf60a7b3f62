import { go } from "../../api.js";
import { chart } from "../../components/chart.js";
import { openDialog } from "../../components/dialog.js";
import { card, table } from "../../components/layout.js";
import { notes } from "../../components/result.js";
import { loaded, toast } from "../../components/states.js";
import { tariffPicker } from "../../components/tariff-picker.js";
import { h } from "../../dom.js";
import { price } from "../../format.js";
import { comparison } from "./comparison.js";

export const tariff = (home) =>
  loaded(home, async () => {
    const own = await home.api.get("tariff");
    return [current(home, own), comparison(home)];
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
