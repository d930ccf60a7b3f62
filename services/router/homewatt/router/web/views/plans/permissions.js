// What Homewatt may do without asking, and the limits that every plan keeps to.

import { askFor, removal } from "../../components/dialog.js";
import { field, fields, form, select, tick, withoutBlanks } from "../../components/forms.js";
import { card, items, row } from "../../components/layout.js";
import { loaded, notice, toast } from "../../components/states.js";
import { h } from "../../dom.js";
import { addDays, count, label, moment, today, who } from "../../format.js";
import { inHomeUnit } from "./requests.js";

export const permissions = (home) =>
  h(
    "div.columns.top",
    card(
      "Standing approvals",
      loaded(home, (reload) => standing(home, reload)),
    ),
    card(
      "Limits for every plan",
      loaded(home, () => limits(home)),
    ),
  );

// These are proposed as other actions, so an approval names those.
const SHORTHANDS = ["run_for_duration", "delay_start"];

function consequence(running) {
  const waiting = "Changes that it covered will wait for you again.";
  if (!running.length) return waiting;
  const titles = running.map((title) => `“${title}”`).join(", ");
  return `This cancels what is running under it, and puts those devices back to normal now: ${titles}. ${waiting}`;
}

async function standing(home, reload) {
  const [{ standing_approvals: approvals }, { devices }, { status }] = await Promise.all([
    home.api.get("standing-approvals"),
    home.api.get("devices"),
    home.api.get("autopilot"),
  ]);
  const controlled = devices.filter(({ capabilities }) => capabilities.length);
  const entry = ({ id, text, granted_at, granted_by, running }) => ({
    title: text.replaceAll("_", " "),
    detail: `Granted ${moment(granted_at, home)} by ${who(granted_by)}${running.length ? ` · ${count(running.length, "proposal")} running under it` : ""}`,
    aside: removal("Revoke", "this approval", consequence(running), () =>
      home.api.delete(`standing-approvals/${id}`).then(reload),
    ),
  });
  const isPiloted = status === "on";
  const none = isPiloted ? "You have no others." : "You have none, so every change waits for you.";
  return [
    h("p.muted", "Approve in advance: one device, within bounds, until a date. Anything else still waits for you."),
    isPiloted &&
      h("p", h("a", { href: home.link("plans/autopilot") }, "Autopilot"), " runs its devices without asking."),
    approvals.length ? items(approvals.map(entry)) : h("p.unknown", none),
    controlled.length > 0 && row(h("button", { onclick: () => grant(home, controlled, reload) }, "Grant an approval")),
  ];
}

function grant(home, devices, reload) {
  const what = h("div.stack");
  let unit = null;
  function choose(id) {
    const { capabilities } = devices.find((device) => device.id === id);
    const bounds = h("div");
    const bound = (action) => {
      const capability = capabilities.find((each) => each.action === action);
      unit = capability?.unit === "C" ? home.temperature_unit : null;
      const shown = unit ? `°${unit}` : capability?.unit;
      const [min, max] = [capability?.minimum, capability?.maximum].map((limit) =>
        inHomeUnit(limit, capability?.unit, home),
      );
      const box = (title, name) =>
        field(shown ? `${title} (${shown})` : title, { name, type: "number", required: true, min, max });
      bounds.replaceChildren(
        min !== null ? fields(box("No lower than", "minimum"), box("No higher than", "maximum")) : "",
      );
    };
    const grantable = capabilities.filter(({ action }) => !SHORTHANDS.includes(action));
    const actions = [["", "Make any change"], ...grantable.map(({ action }) => [action, label(action)])];
    const first = grantable[0].action === "set_temperature" ? "set_temperature" : "";
    what.replaceChildren(
      field("May", select({ name: "action", onchange: ({ target }) => bound(target.value) }, actions, first)),
      bounds,
    );
    bound(first);
  }
  const submit = ({ action, ...rest }) =>
    home.api.post("standing-approvals", withoutBlanks({ ...rest, unit, actions: action && [action] })).then(reload);
  const first = devices.find(({ kind }) => kind === "hvac") ?? devices[0];
  choose(first.id);
  askFor(
    "Grant a standing approval",
    "Grant it",
    submit,
    field(
      "Device",
      select(
        { name: "device", onchange: ({ target }) => choose(target.value) },
        devices.map(({ id, name }) => [id, name]),
        first.id,
      ),
    ),
    what,
    field("Through", {
      name: "until",
      type: "date",
      required: true,
      min: today(home),
      max: addDays(today(home), 366),
      value: addDays(today(home), 30),
    }),
  );
}

async function limits(home) {
  const settings = await home.api.get("plan-settings");
  const degreesPerC = home.temperature_unit === "F" ? 1.8 : 1;
  const save = async ({ band, exports, ...rest }) => {
    const { notes } = await home.api.patch("plan-settings", {
      ...rest,
      comfort_band_c: band / degreesPerC,
      battery_may_export: exports.length > 0,
    });
    toast("Limits saved.");
    return (
      notes.length > 0 &&
      notice(
        "warn",
        notes.map((note) => h("p", note)),
        h("p", h("a", { href: home.link("plans") }, "See the plan")),
      )
    );
  };
  const power = (title, name) =>
    field(title, { name, type: "number", min: 0, value: settings[name], placeholder: "No limit" });
  return form(
    "Save limits",
    save,
    fields(
      power("Most from the grid (kW)", "import_limit_kw"),
      power("Most to the grid (kW)", "export_limit_kw"),
      field(`Room may drift by (°${home.temperature_unit})`, {
        name: "band",
        type: "number",
        min: 0,
        required: true,
        value: Number((settings.comfort_band_c * degreesPerC).toFixed(1)),
      }),
      field("Propose a plan daily at", { name: "evening_at", type: "time", value: settings.evening_at }),
    ),
    tick("The battery may sell to the grid", { name: "exports", checked: settings.battery_may_export }),
  );
}
