// Asking for a proposal. None of these changes a device.

import { go } from "../../api.js";
import { askFor } from "../../components/dialog.js";
import { action, field, fields, select, withoutBlanks } from "../../components/forms.js";
import { h } from "../../dom.js";
import { addDays, label, temperature, today } from "../../format.js";

async function propose(home, path, body) {
  const { id } = await home.api.post(path, body);
  go(home.link(`plans/proposals/${id}`));
}

export function planButtons(home, devices, isMainAction) {
  const cars = devices.filter(({ kind }) => kind === "ev_charger");
  const appliances = devices.filter(({ capabilities }) => capabilities.some(({ action }) => action === "start_cycle"));
  const ask = (need) => propose(home, "plans", { needs: [withoutBlanks(need)], devices: [] });
  const pick = (title, list, onchange = () => {}) =>
    field(
      title,
      select(
        { name: "device", onchange },
        list.map(({ id, name }) => [id, name]),
      ),
    );
  const deadline = (title) => field(title, { name: "by", type: "time", value: "07:00", required: true });
  const charge = () => {
    const amount = h("div");
    const choose = ({ state, ratings }) =>
      amount.replaceChildren(
        typeof state.charge_percent === "number" && ratings.capacity_kwh
          ? field(
              "Charge to (%)",
              { name: "target_percent", type: "number", min: 1, max: 100, value: 80, required: true },
              `It is at ${Math.round(state.charge_percent)}%.`,
            )
          : field(
              "Add (kWh)",
              { name: "energy_kwh", type: "number", min: 0.1, required: true },
              "This charger does not say how full the car is.",
            ),
      );
    choose(cars[0]);
    const which = cars.length > 1 && pick("Charger", cars, ({ target }) => choose(cars[target.selectedIndex]));
    askFor(
      "Charge the car by a set time",
      "Propose a plan",
      (need) => ask({ device: cars[0].id, ...need }),
      fields(which, amount, deadline("By")),
    );
  };
  const run = () =>
    askFor(
      "Run an appliance when it is cheapest",
      "Propose a plan",
      ask,
      fields(pick("Appliance", appliances), deadline("Done by")),
    );
  const away = () =>
    askFor(
      "Going away",
      "Propose settings",
      (dates) => propose(home, "plans/vacation", withoutBlanks(dates)),
      h("p.muted", "Devices ease off while you are gone, and are back to normal when you return."),
      fields(
        field("Leaving", { name: "start", type: "date", min: today(home) }, "Leave this empty for now."),
        field("Back on", { name: "until", type: "date", min: addDays(today(home), 1), required: true }),
      ),
    );
  const peak = () =>
    askFor(
      "Use less during a peak event",
      "Propose settings",
      (event) => propose(home, "plans/event", event),
      fields(
        field("Starts at", { name: "start", type: "time", value: "16:00", required: true }),
        field("Hours", { name: "hours", type: "number", min: 0.25, value: 3, required: true }),
      ),
    );
  return h(
    "div.row",
    action(isMainAction ? "button.primary" : "button", "Plan the next 24 hours", () => propose(home, "plans", {})),
    cars.length > 0 && h("button", { onclick: charge }, "Charge the car"),
    appliances.length > 0 && h("button", { onclick: run }, "Run an appliance"),
    h("button", { onclick: away }, "Going away"),
    h("button", { onclick: peak }, "Peak event"),
  );
}

/** A capability's number, in the home's own units. */
export const inHomeUnit = (value, unit, home) =>
  typeof value !== "number"
    ? null
    : Number((unit === "C" ? temperature(value, home) : value).toFixed(unit === "kW" ? 2 : 1));

/** The box for a capability's value, in the home's own units. */
function valueField(home, device, { unit, minimum, maximum, choices, setting }) {
  if (choices.length)
    return field(
      "To",
      select(
        { name: "value" },
        choices.map((choice) => [choice, label(choice)]),
        device.state[setting],
      ),
    );
  if (unit === "HH:MM")
    return field("To", { name: "value", type: "time", required: true, value: device.state[setting] });
  if (minimum === null && maximum === null && !unit) return null;
  const shown = (value) => inHomeUnit(value, unit, home);
  const [min, max] = [shown(minimum), shown(maximum)];
  return field(
    unit ? `To (${unit === "C" ? `°${home.temperature_unit}` : unit})` : "To",
    { name: "value", type: "number", required: true, min, max, value: shown(device.state[setting]) },
    min !== null && max !== null && `From ${min} to ${max}`,
  );
}

export function proposeChange(home, device) {
  const capabilityOf = (name) => device.capabilities.find(({ action }) => action === name);
  const value = h("div");
  const choose = (name) => value.replaceChildren(valueField(home, device, capabilityOf(name)) ?? "");
  const submit = (change) => {
    const unit = capabilityOf(change.action).unit === "C" ? home.temperature_unit : null;
    return propose(home, "proposals", { actions: [withoutBlanks({ device: device.id, ...change, unit })] });
  };
  const actions = device.capabilities.map(({ action }) => [action, label(action)]);
  choose(actions[0][0]);
  askFor(
    `Change ${device.name}`,
    "Propose this change",
    submit,
    h("p.muted", `Now: ${device.summary}.`),
    fields(
      field("Change", select({ name: "action", onchange: ({ target }) => choose(target.value) }, actions)),
      value,
      field("At", { name: "at", type: "time" }, "Empty: on approval."),
      field("Until", { name: "until", type: "time" }, "Empty: it stays so."),
    ),
  );
}
