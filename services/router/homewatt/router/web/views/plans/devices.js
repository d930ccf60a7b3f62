import { go } from "../../api.js";
import { deleteReleasing } from "../../components/device-release.js";
import { askFor, removal } from "../../components/dialog.js";
import { field, fields, select, withoutBlanks } from "../../components/forms.js";
import { badge, card, row } from "../../components/layout.js";
import { bullets } from "../../components/result.js";
import { empty, loaded } from "../../components/states.js";
import { fill, h } from "../../dom.js";
import { label, number } from "../../format.js";
import { icon } from "../../icons.js";
import { proposeChange } from "./requests.js";
import { timersCard } from "./timers.js";

// In the order in which they matter to a bill.
const PICTURES = {
  hvac: "thermometer",
  ev_charger: "car",
  water_heater: "drop",
  battery: "battery",
  pool_pump: "waves",
  solar_inverter: "sun",
  dishwasher: "appliance",
  washing_machine: "appliance",
  clothes_dryer: "appliance",
};
const KINDS = Object.keys(PICTURES);
const WITH_A_BATTERY = ["ev_charger", "battery"];

export const noDevices = (home) =>
  card(
    null,
    empty(
      "plug",
      "No smart devices",
      "Connect Home Assistant and Homewatt can switch them for you. A simulated device only shows what a plan would do.",
      row(h("a.button", { href: home.link("settings/home-assistant") }, "Connect Home Assistant"), addButton(home, [])),
    ),
  );

export const devices = (home) =>
  loaded(home, async () => {
    const list = await home.api.get("devices");
    if (!list.devices.length) return [timersCard(home), noDevices(home)];
    const rank = ({ kind, capabilities }) =>
      KINDS.includes(kind) ? KINDS.indexOf(kind) : KINDS.length + !capabilities.length;
    return [
      h("header.section-head", h("p.muted", list.summary), addButton(home, list.devices)),
      h(
        "ul.devices",
        list.devices.toSorted((a, b) => rank(a) - rank(b)).map((device) => tile(home, device)),
      ),
      bullets(list.notes),
    ];
  });

function tile(home, device) {
  const powerKw = device.online ? device.state.power_kw : null;
  const isControlled = device.capabilities.length > 0;
  const remove = () => deleteReleasing(home, `devices/${device.id}`, "Remove", () => go());
  return h(
    "li.card",
    h(
      "header",
      h("span", { class: `medallion${powerKw ? " on" : ""}` }, icon(PICTURES[device.kind] ?? "plug")),
      h("h2", device.name),
      !device.online && isControlled
        ? badge("Offline", "bad")
        : Boolean(powerKw) && badge(`${number(powerKw, 2)} kW`, "warn"),
    ),
    device.driver === "simulated" && h("p.small.muted", "Simulated: nothing real is switched."),
    h("p.muted", label(device.summary).replaceAll(" °", "\u00a0°")),
    row(
      isControlled &&
        h(
          "button.small",
          { "aria-label": `Change ${device.name}`, onclick: () => proposeChange(home, device) },
          "Change",
        ),
      h(
        "button.small.quiet",
        { "aria-label": `Correct ${device.name}`, onclick: () => correct(home, device) },
        "Correct",
      ),
      removal("Remove", device.name, "Homewatt will no longer read or plan it.", remove),
    ),
  );
}

const batteryFields = (capacityKwh, percent, isSimulated) => [
  field("Battery size (kWh)", {
    name: "capacity_kwh",
    type: "number",
    min: 0.01,
    value: capacityKwh,
    required: isSimulated,
  }),
  isSimulated &&
    field("Charge now (%)", {
      name: "charge_percent",
      type: "number",
      min: 0,
      max: 100,
      value: percent,
      required: true,
    }),
];

async function save(home, id, { charge_percent: percent, ...settings }) {
  await home.api.put(`devices/${id}`, withoutBlanks(settings));
  if (percent != null) await home.api.put(`devices/${id}/charge`, { charge_percent: percent });
  go(home.link("plans/devices"));
}

function correct(home, { id, name, kind, driver, online, ratings, state }) {
  askFor(
    `Correct ${name}`,
    "Save",
    (settings) => save(home, id, settings),
    h("p.muted", "Plans go by these figures."),
    fields(
      field("Name", { name: "name", maxlength: 80, value: name, required: true }),
      field("Power (kW)", { name: "power_kw", type: "number", min: 0.01, value: ratings.power_kw }),
      WITH_A_BATTERY.includes(kind) &&
        batteryFields(ratings.capacity_kwh, Math.round(state.charge_percent), driver === "simulated" && online),
    ),
  );
}

function addButton(home, existing) {
  const add = (settings) => {
    let id = settings.kind;
    for (let n = 2; existing.some((device) => device.id === id); n++) id = `${settings.kind}_${n}`;
    return save(home, id, settings);
  };
  const battery = h("div");
  const onchange = ({ target }) =>
    fill(battery, WITH_A_BATTERY.includes(target.value) && fields(batteryFields(null, null, true)));
  const open = () => {
    fill(battery);
    askFor(
      "Add a simulated device",
      "Add it",
      add,
      fields(
        field(
          "Kind",
          select(
            { name: "kind", onchange },
            KINDS.map((kind) => [kind, label(kind)]),
          ),
        ),
        field("Name", { name: "name", maxlength: 80, placeholder: "Optional" }),
        field("Power (kW)", { name: "power_kw", type: "number", min: 0.01, placeholder: "Typical" }),
      ),
      battery,
    );
  };
  return h("button", { onclick: open }, "Add a simulated device");
}
