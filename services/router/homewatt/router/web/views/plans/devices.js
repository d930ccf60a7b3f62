import { go } from "../../api.js";
import { askFor, removal } from "../../components/dialog.js";
import { field, fields, select, withoutBlanks } from "../../components/forms.js";
import { badge, card, row } from "../../components/layout.js";
import { bullets } from "../../components/result.js";
import { empty, loaded } from "../../components/states.js";
import { h } from "../../dom.js";
import { label, number } from "../../format.js";
import { icon } from "../../icons.js";
import { proposeChange } from "./requests.js";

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

export const noDevices = (home) =>
  card(
    null,
    empty(
      "plug",
      "No devices yet",
      "Connect Home Assistant to plan real devices, or add a simulated one to see what a plan would save.",
      row(h("a.button.primary", { href: home.link("settings/home-assistant") }, "Connect Home Assistant"), addButton(home, [])),
    ),
  );

export const devices = (home) =>
  loaded(home, async () => {
    const list = await home.api.get("devices");
    if (!list.devices.length) return noDevices(home);
    const rank = ({ kind, capabilities }) => (KINDS.includes(kind) ? KINDS.indexOf(kind) : KINDS.length + !capabilities.length);
    return [
      h("header.section-head", h("p.muted", list.summary), addButton(home, list.devices)),
      h("ul.devices", list.devices.toSorted((a, b) => rank(a) - rank(b)).map((device) => tile(home, device))),
      bullets(list.notes),
    ];
  });

function tile(home, device) {
  const powerKw = device.online ? device.state.power_kw : null;
  const isControlled = device.capabilities.length > 0;
  const remove = () => home.api.delete(`devices/${device.id}`).then(() => go());
  return h(
    "li.card",
    h(
      "header",
      h("span", { class: `medallion${powerKw ? " on" : ""}` }, icon(PICTURES[device.kind] ?? "plug")),
      h("h2", device.name),
      !device.online && isControlled ? badge("Offline", "bad") : Boolean(powerKw) && badge(`${number(powerKw, 2)} kW`, "warn"),
    ),
    h("p.muted", label(device.summary).replaceAll(" °", "\u00a0°")),
    row(
      isControlled && h("button.small", { "aria-label": `Change ${device.name}`, onclick: () => proposeChange(home, device) }, "Change"),
      removal("Remove", device.name, "Homewatt will no longer read or plan it.", remove),
    ),
  );
}

function addButton(home, existing) {
  const add = async (settings) => {
    let id = settings.kind;
    for (let n = 2; existing.some((device) => device.id === id); n++) id = `${settings.kind}_${n}`;
    await home.api.put(`devices/${id}`, withoutBlanks(settings));
    go(home.link("plans/devices"));
  };
  const open = () =>
    askFor(
      "Add a simulated device",
      "Add it",
      add,
      fields(
        field("Kind", select({ name: "kind" }, KINDS.map((kind) => [kind, label(kind)]))),
        field("Name", { name: "name", maxlength: 80, placeholder: "Optional" }),
        field("Power (kW)", { name: "power_kw", type: "number", min: 0.01, placeholder: "Typical" }),
      ),
    );
  return h("button", { onclick: open }, "Add a simulated device");
}
