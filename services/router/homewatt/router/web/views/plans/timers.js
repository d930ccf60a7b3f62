// Cars and appliances that are not smart: Homewatt says when, and a person sets the timer.

import { askFor, removal } from "../../components/dialog.js";
import { field, fields, select, withoutBlanks } from "../../components/forms.js";
import { card, items, row } from "../../components/layout.js";
import { notes } from "../../components/result.js";
import { loaded } from "../../components/states.js";
import { fill, h } from "../../dom.js";

const KINDS = [
  ["ev_charger", "Car"],
  ["dishwasher", "Dishwasher"],
  ["washing_machine", "Washing machine"],
  ["clothes_dryer", "Dryer"],
  ["pool_pump", "Pool pump"],
  ["other", "Something else"],
];

export const timersCard = (home) =>
  card(
    "When to set your timers",
    h(
      "p.muted",
      "For a car or an appliance that is not smart. Homewatt switches nothing here: it tells you when, and you set the timer.",
    ),
    loaded(home, (reload) => timers(home, reload)),
  );

async function timers(home, reload) {
  const { timers: all } = await home.api.get("timers");
  const entry = (timer) => {
    const { id, name, advice, problem, code } = timer;
    const why =
      code === "NO_TARIFF" ? h("a", { href: home.link("start/tariff") }, "Add your tariff to be told when") : problem;
    return {
      title: advice ? advice.summary.replace(advice.basis, "") : name,
      detail: advice ? advice.basis : why,
      aside: row(
        h("button.small", { "aria-label": `Change ${name}`, onclick: () => describe(home, reload, timer) }, "Change"),
        removal("Remove", name, "Homewatt will forget how you described it.", () =>
          home.api.delete(`timers/${id}`).then(reload),
        ),
      ),
    };
  };
  return [
    all.length > 0 && h("div.timers", items(all.map(entry))),
    notes({ notes: [...new Set(all.flatMap(({ advice }) => advice?.notes.slice(1) ?? []))] }),
    row(h("button", { onclick: () => describe(home, reload) }, "Describe a car or an appliance")),
  ];
}

function describe(home, reload, { id, name, load = { kind: "ev_charger", by: "07:00", target_percent: 80 } } = {}) {
  const box = (title, key, more, hint) =>
    field(title, { name: key, type: "number", min: 0.01, value: load[key], ...more }, hint);
  const figures = h("div");
  const choose = (kind) => {
    const typical = kind === "other" ? { required: true } : { placeholder: "Typical" };
    const car = [
      box("Battery size (kWh)", "capacity_kwh", { min: 1, required: true }),
      box("Charger (kW)", "power_kw", { required: true }, "A wall socket gives 1.4 to 2.3; a wall box 7 to 11."),
      box("Plugged in at (%)", "charge_percent", { min: 0, max: 100, required: true }),
      box("Charge to (%)", "target_percent", { min: 1, max: 100, required: true }),
    ];
    const appliance = [
      box("Runs for (hours)", "hours", { min: 0.05, max: 24, ...typical }),
      box("One run uses (kWh)", "energy_kwh", typical, "It is on the energy label."),
    ];
    const power = load.power_kw && kind === load.kind && box("Power (kW)", "power_kw");
    fill(figures, fields(kind === "ev_charger" ? car : [appliance, power || null]));
  };
  choose(load.kind);
  askFor(
    id ? `Change ${name}` : "Describe a car or an appliance",
    "Tell me when",
    (values) => home.api.post("timers", withoutBlanks({ ...values, id: id ?? null })).then(reload),
    fields(
      field("What it is", select({ name: "kind", onchange: ({ target }) => choose(target.value) }, KINDS, load.kind)),
      field("Name", { name: "name", maxlength: 80, value: load.name, placeholder: "Optional" }),
    ),
    figures,
    fields(
      field("Ready from", { name: "not_before", type: "time", value: load.not_before }, "Empty: now."),
      field("Done by", { name: "by", type: "time", value: load.by }, "Empty: within a day."),
    ),
  );
}
