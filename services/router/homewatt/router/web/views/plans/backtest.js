// What a battery on autopilot would have saved on the home's own past days.

import { field, fields, form, tick, withoutBlanks } from "../../components/forms.js";
import { card, disclosure } from "../../components/layout.js";
import { result } from "../../components/result.js";
import { h } from "../../dom.js";
import { currencySign } from "../../format.js";

export function backtestCard(home) {
  const replay = async ({ from, to, percent, sells, ...battery }) =>
    result(
      await home.api.post(
        "backtests",
        withoutBlanks({
          from,
          to,
          battery: withoutBlanks({ ...battery, efficiency: percent / 100, may_export: sells.length > 0 }),
        }),
      ),
    );
  const box = (title, name, more) => field(title, { name, type: "number", ...more });
  return card(
    "Try a battery on your past",
    h(
      "p.muted",
      "Replay your own readings through autopilot, which sees only what was known at the time. You need not own a battery.",
    ),
    form(
      "Replay",
      replay,
      fields(
        box("Battery size (kWh)", "capacity_kwh", { min: 0.1, max: 1000, value: 10, required: true }),
        box("Power (kW)", "power_kw", { min: 0.1, max: 1000, value: 5, required: true }),
        field("From", { name: "from", type: "date" }, "Empty: four weeks."),
        field("To", { name: "to", type: "date" }, "Empty: your latest reading."),
      ),
      disclosure(
        "Losses, reserve, wear and selling",
        fields(
          box("Gives back (%)", "percent", { min: 50, max: 100, value: 90, required: true }),
          box("Reserve (%)", "reserve_percent", { min: 0, max: 100, placeholder: "None" }),
          box(`Wear (${currencySign(home.currency)} a kWh)`, "wear_per_kwh", { min: 0, placeholder: "Not counted" }),
        ),
        tick("It may sell to the grid", { name: "sells" }),
      ),
    ),
  );
}
