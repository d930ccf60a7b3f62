// The form that proposes a mandate. It changes no device.

import { askFor } from "../../components/dialog.js";
import { field, fields, tick, withoutBlanks } from "../../components/forms.js";
import { disclosure } from "../../components/layout.js";
import { h } from "../../dom.js";
import { addDays, currencySign, temperature, today } from "../../format.js";

const JOBS = ["ev_charger", "pool_pump", "switch"];
const DAYS = { weekdays: "Weekdays", weekends: "Weekends" };
const UNITS = { target_percent: ["charge to (%)", 100, 80], energy_kwh: ["kWh", 1000, 10], hours: ["hours", 24, 6] };

export const steerable = ({ kind, climate, ratings }) =>
  JOBS.includes(kind)
    ? ratings.power_kw > 0
    : ["battery", "hvac", "water_heater"].includes(kind) && climate !== "not_a_room";

export function describeMandate(home, devices, terms, reload) {
  const offered = devices.filter(steerable);
  const isChosen = ({ id, kind }) => (terms ? terms.devices.includes(id) : kind === "ev_charger" || kind === "battery");
  const { needs = [], ...given } = terms ?? {};
  const box = (title, name, more, hint) =>
    field(title, { name, type: "number", min: 0, value: given[name], ...more }, hint);
  const first = (kind) => offered.find((device) => device.kind === kind);

  // The form has a weekday and a weekend need for each device. Any others are kept as they are.
  const fits = (need) =>
    typeof need.days === "string" && JOBS.includes(offered.find(({ id }) => id === need.device)?.kind);
  const amountOf = ({ id, kind, state, ratings }) =>
    Object.keys(UNITS).find((unit) => needs.some((need) => need.device === id && need[unit])) ??
    (kind !== "ev_charger"
      ? "hours"
      : "charge_percent" in state && ratings.capacity_kwh
        ? "target_percent"
        : "energy_kwh");
  const needFields = (device) =>
    Object.entries(DAYS).map(([days, word]) => {
      const unit = amountOf(device);
      const [title, max, usual] = UNITS[unit];
      const need = needs.find((each) => each.device === device.id && [days, "daily"].includes(each.days));
      return fields(
        field(`${word}: ${title}`, {
          name: `${device.id} ${days}`,
          type: "number",
          min: 0,
          max,
          value: terms?.devices.includes(device.id) ? need?.[unit] : usual,
          placeholder: "No need",
        }),
        field(`${word}: by`, {
          name: `${device.id} ${days} by`,
          type: "time",
          required: true,
          value: need?.by.padStart(5, "0") ?? "07:00",
        }),
      );
    });
  const boundsOf = (device) => {
    if (JOBS.includes(device.kind)) return needFields(device);
    if (device.kind === "water_heater")
      return h("p.small.muted", "It stays warm enough to use, and is fully hot by 06:00.");
    if (device !== first("battery")) return null;
    return fields(
      box("Keep in reserve (%)", "reserve_percent", {
        max: 90,
        value: given.reserve_percent ?? device.state.reserve_percent ?? 10,
      }),
      box(`Wear (${currencySign(home.currency)} a kWh)`, "wear_per_kwh", {
        value: given.wear_per_kwh || null,
        placeholder: "Not counted",
      }),
    );
  };

  const room = first("hvac");
  const usual = Math.round(temperature(room?.state.setpoint_c ?? 21, home));
  const width = home.temperature_unit === "F" ? 2 : 1;
  const band = fields(
    box(`Coolest setting (°${home.temperature_unit})`, "comfort_min", { value: given.comfort_min ?? usual - width }),
    box(`Warmest setting (°${home.temperature_unit})`, "comfort_max", { value: given.comfort_max ?? usual + width }),
  );
  const lastRoom = offered.findLast(({ kind }) => kind === "hvac");
  const part = (device) => {
    const bounds = h("div.stack", { hidden: !isChosen(device) }, boundsOf(device));
    const onchange = ({ target }) => {
      bounds.hidden = !target.checked;
      showBand(target.form);
    };
    return h(
      "div.stack",
      tick(device.name, {
        name: "devices",
        value: device.id,
        checked: isChosen(device),
        onchange,
        "data-kind": device.kind,
      }),
      bounds.children.length > 0 && bounds,
      device === lastRoom && band,
    );
  };
  const showBand = (form) => (band.hidden = !form.querySelector("[data-kind=hvac]:checked"));

  const submit = (values) => {
    const chosen = offered.filter(({ id }) => values.devices.includes(id));
    const asked = chosen
      .filter(({ kind }) => JOBS.includes(kind))
      .flatMap((device) =>
        Object.keys(DAYS)
          .filter((days) => values[`${device.id} ${days}`])
          .map((days) => ({
            device: device.id,
            days,
            by: values[`${device.id} ${days} by`],
            [amountOf(device)]: values[`${device.id} ${days}`],
          })),
      );
    const {
      until,
      comfort_min,
      comfort_max,
      reserve_percent = null,
      wear_per_kwh = null,
      import_limit_kw,
      sun,
      sells,
    } = values;
    const body = {
      devices: values.devices,
      needs: [...asked, ...needs.filter((need) => !fits(need) && values.devices.includes(need.device))],
      until,
      ...(!band.hidden && { comfort_min, comfort_max }),
      reserve_percent,
      wear_per_kwh,
      import_limit_kw,
      spare_solar: sun?.length > 0,
      battery_may_export: sells?.length > 0,
    };
    return home.api.put("autopilot", withoutBlanks(body)).then(reload);
  };
  const dialog = askFor(
    "Set up autopilot",
    "Review it",
    submit,
    h("p.muted", "Choose what it may run. You see all of it again before you approve."),
    offered.map(part),
    field("Through", {
      name: "until",
      type: "date",
      required: true,
      min: today(home),
      max: addDays(today(home), 366),
      value: given.until >= today(home) ? given.until : addDays(today(home), 90),
    }),
    disclosure(
      "Solar, selling and an import limit",
      first("ev_charger") &&
        tick("Give the car more while there is spare solar", { name: "sun", checked: given.spare_solar }),
      first("battery") &&
        tick("The battery may sell to the grid", { name: "sells", checked: given.battery_may_export }),
      box("Most from the grid (kW)", "import_limit_kw", { placeholder: "As for every plan" }),
    ),
  );
  showBand(dialog);
}
