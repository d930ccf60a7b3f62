// The ways to give a tariff: type it, work it out, find it in a catalogue, upload it or choose an example.

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { day, today } from "../format.js";
import { fileDrop } from "./file-drop.js";
import { action, choices, field, form, tick } from "./forms.js";
import { segmented } from "./layout.js";
import { hasCatalogue, planSearch } from "./plan-search.js";
import { loaded, notice } from "./states.js";
import { costsOffer, fromBill, fromCosts } from "./tariff-draft.js";
import { tariffForm } from "./tariff-form.js";

const WAYS = [
  ["enter", "Type it in"],
  ["bill", "One bill's total"],
  ["costs", "My meter file"],
  ["search", "Find my plan"],
  ["upload", "A file"],
  ["example", "An example"],
];

/** Whether past bills change. `options()` is what to send. */
function switchOrCorrection(home) {
  const start = field("Starts on", { type: "date", value: today(home) });
  const kind = (text, hint, isSwitch) =>
    tick([text, h("small", hint)], {
      type: "radio",
      name: "kind of change",
      checked: isSwitch,
      onchange: () => (start.hidden = !isSwitch),
    });
  const kinds = h(
    "div.stack",
    kind("A switch", "The prices changed. Earlier bills stay as they are.", true),
    kind("A correction", "The prices were wrong. Past bills change too.", false),
  );
  return {
    view: [h("fieldset", h("legend", "What kind of change is it?"), kinds), start],
    options: () => (start.hidden ? {} : { effective_from: start.querySelector("input").value || today(home) }),
  };
}

/** With `asCandidate` it is kept for comparison. `replacing` is the rates in force, which the form opens with. */
export function tariffPicker(home, onSaved, { asCandidate = false, replacing = null, withSearch = true } = {}) {
  const [method, path, verb] = asCandidate
    ? ["POST", "tariff/candidates", "Compare this tariff"]
    : ["PUT", "tariff", "Use this tariff"];
  const { view: start, options } = replacing ? switchOrCorrection(home) : { view: null, options: () => ({}) };
  const save = async (body) => void onSaved(await home.api[method.toLowerCase()](path, { ...body, ...options() }));
  const sendTyped = async (tariff, more) =>
    replacing
      ? void onSaved(await home.api.patch("tariff", { fields: tariff, ...more, ...options() }))
      : save({ tariff, ...more });

  const saveTyped = (tariff) =>
    sendTyped(tariff).catch((error) => {
      if (!error.body?.needs?.includes("price_unit")) throw error;
      const confirm = action("button.small", "They are right", () => sendTyped(tariff, { price_unit: "per_kwh" }));
      return notice(
        "warn",
        h("p", `${error.message.split(". ")[0]}. Check that the prices are in whole ${home.currency}.`),
        confirm,
      );
    });

  const ways = {
    enter: tariffForm(home, verb, saveTyped, { rates: replacing ?? undefined, asCandidate }),
    bill: !asCandidate && fromBill(home, onSaved, options),
    costs: replacing && fromCosts(home, onSaved, options),
    search: withSearch && hasCatalogue(home) && planSearch(home, onSaved, { toCompare: asCandidate, options }),
    upload: fileDrop({
      title: "Drop a tariff here",
      hint: "A plan saved from a catalogue, a CSV of prices, or Homewatt's YAML",
      send: async (files, answers) =>
        void onSaved(await home.api.upload(method, path, files, { ...answers, ...options() })),
    }),
    example: loaded(home, async () => {
      const { examples } = await api.get("tariff-examples");
      const option = ({ example, name, utility, as_of }) => [
        example,
        [name, h("small", utility && as_of ? `Prices of ${day(as_of)}` : "Made up, for trying things out")],
      ];
      return form(
        verb,
        save,
        choices("Choose an example", { type: "radio", name: "example", required: true }, examples.map(option)),
      );
    }),
  };
  const chosen = h("div", ways.enter);
  const tabs = segmented(
    "How to give the tariff",
    WAYS.filter(([way]) => ways[way]),
    "enter",
    (way) => fill(chosen, ways[way]),
  );
  return h("div.stack", !asCandidate && !replacing && costsOffer(home, onSaved), start, tabs, chosen);
}
