// The ways to give a tariff: type it, find it in a catalogue, upload it or choose an example.

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { day } from "../format.js";
import { fileDrop } from "./file-drop.js";
import { action, choices, field, form, valuesOf, withoutBlanks } from "./forms.js";
import { segmented } from "./layout.js";
import { hasCatalogue, planSearch } from "./plan-search.js";
import { loaded, notice } from "./states.js";
import { tariffForm } from "./tariff-form.js";

const WAYS = [["enter", "From my bill"], ["search", "Find my plan"], ["upload", "A file"], ["example", "An example"]];

/** With `asCandidate` it is kept for comparison. With `replacing` it may start on a date. */
export function tariffPicker(home, onSaved, { asCandidate = false, replacing = false, withSearch = true } = {}) {
  const [method, path, verb] = asCandidate ? ["POST", "tariff/candidates", "Compare this tariff"] : ["PUT", "tariff", "Use this tariff"];
  const start = h("div", replacing && field("Starts on", { name: "effective_from", type: "date" }, "Leave this empty to replace your tariff for all dates."));
  const options = () => withoutBlanks(valuesOf(start));
  const save = async (body) => void onSaved(await home.api[method.toLowerCase()](path, { ...body, ...options() }));

  const saveTyped = (tariff) =>
    save({ tariff }).catch((error) => {
      if (!error.body?.needs?.includes("price_unit")) throw error;
      const confirm = action("button.small", "They are right", () => save({ tariff, price_unit: "per_kwh" }));
      return notice("warn", h("p", `Those prices look high for one kWh. Check that they are in whole ${home.currency}.`), confirm);
    });

  const ways = {
    enter: tariffForm(home, verb, saveTyped),
    search: withSearch && hasCatalogue(home) && planSearch(home, onSaved, { toCompare: asCandidate, options }),
    upload: fileDrop({
      title: "Drop a tariff here",
      hint: "A plan saved from a catalogue, a CSV of prices, or Homewatt's YAML",
      send: async (files, answers) => void onSaved(await home.api.upload(method, path, files, { ...answers, ...options() })),
    }),
    example: loaded(home, async () => {
      const { examples } = await api.get("tariff-examples");
      const option = ({ example, name, utility, as_of }) => [example, [name, h("small", utility && as_of ? `Prices of ${day(as_of)}` : "Made up, for trying things out")]];
      return form(verb, save, choices("Choose an example", { type: "radio", name: "example", required: true }, examples.map(option)));
    }),
  };
  const chosen = h("div", ways.enter);
  return h("div.stack", segmented("How to give the tariff", WAYS.filter(([way]) => ways[way]), "enter", (way) => fill(chosen, ways[way])), start, chosen);
}
