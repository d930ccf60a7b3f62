// Chargers and batteries, made out of Home Assistant's entities.

import { deleteReleasing } from "../../components/device-release.js";
import { askFor, removal } from "../../components/dialog.js";
import { choices, field, fields, select } from "../../components/forms.js";
import { badge, disclosure, items, row } from "../../components/layout.js";
import { toast } from "../../components/states.js";
import { fill, h } from "../../dom.js";
import { label } from "../../format.js";

const KINDS = { ev_charger: "charger", battery: "battery" };
const MEANINGS = {
  ev_charger: { on: "Option that charges", off: "Option that pauses" },
  battery: {
    charge: "Option that charges",
    discharge: "Option that discharges",
    hold: "Option that holds the charge",
    auto: "Option in which it runs itself",
  },
};
const REVERSALS = {
  ev_charger: [["switch", "The switch pauses charging when it is on"]],
  battery: [
    ["signed_power", "The power that is set is positive to discharge"],
    ["power", "The power that is measured is positive when discharging"],
  ],
};
const GUIDES = {
  ev_charger: "Choose a switch or a mode select to start it. Leave out whatever it does not have.",
  battery:
    "Choose a mode select with a charge power, or one power for both ways, or for a Powerwall only its reserve. It needs its state of charge.",
};

export function wiredDevices(home, devices, { suggestions, parts }, reload) {
  const open = (draft) => wiringForm(home, devices, parts[draft.kind], draft, reload);
  const own = (device) => ({
    title: device.name,
    detail: label(device.summary),
    aside: row(
      h("button.small", { "aria-label": `Edit ${device.name}`, onclick: () => open(device) }, "Edit"),
      removal("Remove", device.name, "Homewatt will no longer read or plan it.", () =>
        deleteReleasing(home, `devices/${device.id}`, "Remove", reload),
      ),
    ),
  });
  const suggested = (found) => ({
    title: [found.name, " ", badge("Suggested")],
    detail: `It looks like a ${KINDS[found.kind]}. Check its parts before adding it.`,
    aside: h("button.small.primary", { "aria-label": `Set up ${found.name}`, onclick: () => open(found) }, "Set up"),
  });
  const listed = [...devices.filter(({ wiring }) => wiring).map(own), ...suggestions.map(suggested)];
  return [
    listed.length ? items(listed) : h("p.unknown", "None was recognised. You can still choose the parts yourself."),
    row(
      Object.entries(KINDS).map(([kind, word]) =>
        h("button.small", { onclick: () => open({ kind }) }, `Add a ${word}`),
      ),
    ),
  ];
}

function wiringForm(
  home,
  devices,
  parts,
  { id, kind, name, ratings = {}, dials = {}, wiring = { parts: {}, options: {}, reversed: [] } },
  reload,
) {
  const optionFields = h("div.fields");
  const showOptions = (entityId) => {
    const offered = parts.mode.entities.find((each) => each.entity_id === entityId)?.options;
    const choose = ([meaning, title]) =>
      field(
        title,
        select(
          { name: `option.${meaning}` },
          [["", "None"], ...offered.map((text) => [text, text])],
          wiring.options[meaning],
        ),
      );
    fill(optionFields, offered && Object.entries(MEANINGS[kind]).map(choose));
  };
  const partField = ([role, part]) => {
    const entities = part.entities.map((each) => [each.entity_id, `${each.name} (${each.entity_id})`]);
    const onchange = ({ target }) => role === "mode" && showOptions(target.value);
    return field(
      part.label,
      select({ name: `part.${role}`, onchange }, [["", "None"], ...entities], wiring.parts[role]),
    );
  };
  const save = async (values) => {
    const under = (prefix) =>
      Object.fromEntries(
        Object.entries(values)
          .filter(([key, value]) => value && key.startsWith(prefix))
          .map(([key, value]) => [key.slice(prefix.length), value]),
      );
    const chosen = {
      parts: under("part."),
      options: under("option."),
      reversed: values.reversed,
      phases: Number(values.phases ?? 1),
      volts: values.volts,
    };
    const saved = await home.api.put(`home-assistant/devices/${id ?? freeId(kind, devices)}`, {
      kind,
      name: values.name,
      capacity_kwh: values.capacity_kwh,
      power_kw: values.power_kw,
      wiring: chosen,
    });
    toast(saved.summary);
    await reload();
  };
  showOptions(wiring.parts.mode);
  const isCharger = kind === "ev_charger";
  // A power that only follows from the amps must follow them again when the phases change.
  const followsLimit =
    dials.max_rate_kw && Math.abs(dials.max_rate_kw.maximum * dials.max_rate_kw.per_unit - ratings.power_kw) < 0.01;
  askFor(
    name ? `Set up ${name}` : `Add a ${KINDS[kind]}`,
    "Save",
    save,
    h("p.muted", GUIDES[kind]),
    fields(
      field("Name", { name: "name", maxlength: 80, value: name, placeholder: label(KINDS[kind]) }),
      field(isCharger ? "Car's battery (kWh)" : "Capacity (kWh)", {
        name: "capacity_kwh",
        type: "number",
        min: 0.1,
        value: ratings.capacity_kwh,
        required: !isCharger,
      }),
      isCharger &&
        field(
          "Phases",
          select(
            { name: "phases" },
            [
              ["1", "One"],
              ["2", "Two"],
              ["3", "Three"],
            ],
            String(wiring.phases ?? 1),
          ),
          "How many the car charges on.",
        ),
    ),
    fields(Object.entries(parts).map(partField)),
    optionFields,
    disclosure(
      "Power, voltage and signs",
      fields(
        field("Full power (kW)", {
          name: "power_kw",
          type: "number",
          min: 0.1,
          value: !followsLimit && ratings.power_kw,
          placeholder: "From its limit",
        }),
        isCharger &&
          field("Volts", {
            name: "volts",
            type: "number",
            min: 100,
            max: 277,
            value: wiring.volts,
            placeholder: "230 or 240",
          }),
      ),
      choices("Parts that work the other way", { name: "reversed" }, REVERSALS[kind], wiring.reversed),
    ),
  );
}

function freeId(kind, devices) {
  let id = kind;
  for (let n = 2; devices.some((device) => device.id === id); n++) id = `${kind}_${n}`;
  return id;
}
