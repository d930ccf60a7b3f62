// Did it work? Use before and after a date, and the dates that have names.

import { chart } from "../../components/chart.js";
import { action, field, fields, form, select } from "../../components/forms.js";
import { card, figure, items, row } from "../../components/layout.js";
import { notes } from "../../components/result.js";
import { loaded } from "../../components/states.js";
import { fill, h } from "../../dom.js";
import { day, quantity } from "../../format.js";

export function beforeAfterCard(home) {
  const answer = h("div.outcome", { "aria-live": "polite" });
  const compare = (query) =>
    fill(
      answer,
      loaded(home, async () => outcome(await home.api.get("insights/before-after", query))),
    );
  const named = loaded(home, async (reload) => {
    const { dates } = await home.api.get("dates");
    const forget = async (name) => {
      await home.api.delete(`dates?${new URLSearchParams({ name })}`);
      fill(answer);
      await reload();
    };
    const entry = ({ name, on }) => ({
      title: name,
      detail: day(on),
      aside: row(
        action("button.small", "Show", async () => compare({ name }), { "aria-label": `Show: ${name}` }),
        action("button.small", "Remove", () => forget(name), { "aria-label": `Remove: ${name}` }),
      ),
    });
    return dates.length
      ? items(dates.map(entry))
      : h("p.muted", "Replaced a fridge, or turned the thermostat down? Give the day, and see what changed.");
  });

  async function submit({ name, on, circuit }) {
    if (name) {
      await home.api.put("dates", { name, on, circuits: circuit ? [circuit] : [] });
      await named.reload();
    }
    compare({ name, on, circuits: circuit });
  }

  const question = loaded(home, async () => {
    const circuits = (await home.api.get("circuits")).circuits.filter(({ hidden }) => !hidden);
    const choices = [["home", "The whole home"], ...circuits.map(({ name, label }) => [name, label])];
    return form(
      "Compare",
      submit,
      fields(
        field("Day of the change", { type: "date", name: "on", required: true }),
        field("Name, to keep it", { name: "name", maxlength: 200, placeholder: "New fridge" }),
        circuits.length > 0 && field("Look at", select({ name: "circuit" }, choices)),
      ),
    );
  });
  return card("Did it work?", named, question, answer);
}

function outcome(result) {
  const { verdict, change_kwh: change } = result;
  const isClear = verdict === "fell" || verdict === "rose";
  return [
    isClear
      ? figure(quantity(Math.abs(change), "kWh"), `a day ${change < 0 ? "less" : "more"}`)
      : h("h3", verdict === "unclear" ? "No clear change" : "Too few days to tell"),
    h("p.prose", result.summary),
    chart(result.chart, { height: 200 }),
    notes(result),
  ];
}
