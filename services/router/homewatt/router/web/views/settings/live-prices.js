import { removal } from "../../components/dialog.js";
import { field, fields, form, select, tick, withoutBlanks } from "../../components/forms.js";
import { disclosure, row } from "../../components/layout.js";
import { bullets } from "../../components/result.js";
import { failure, notice } from "../../components/states.js";
import { h } from "../../dom.js";

const PATH = "home-assistant/prices";

export async function livePrices(home, reload, connectForm) {
  const { is_connected: isConnected, is_shared: isShared, choice, problem, summary, notes } = await home.api.get(PATH);
  const connect = connectForm(home, `${PATH}/hub`, "Find price sensors", reload);
  if (!isConnected) return connect;
  const choose = await home.api.get(`${PATH}/sensors`).then(
    ({ sensors, summary: none }) =>
      sensors.length ? chooser(home, sensors, choice ?? {}, reload) : h("p.muted", none),
    (error) => [failure(error), connect],
  );
  const stop = () => home.api.delete(PATH).then(reload);
  if (!choice)
    return [choose, !isShared && row(removal("Disconnect", "these prices", "The token will be forgotten.", stop))];
  return [
    notice(problem ? "warn" : "good", summary),
    bullets(notes),
    disclosure("Change the sensors", choose),
    row(
      removal(
        "Stop",
        "live prices",
        "Prices so far stay. Later ones are estimated from them, until you set another tariff.",
        stop,
      ),
    ),
  ];
}

function chooser(home, sensors, chosen, reload) {
  const named = sensors.map(({ entity_id: id, name, unit, looks_ahead: looksAhead }) => [
    id,
    `${name}${unit && ` (${unit})`}${looksAhead ? "" : ", present price only"}`,
  ]);
  const units = [
    ["", "As its label says"],
    ["per_kwh", `${home.currency} for a kWh`],
    ["cents_per_kwh", "Cents, pence or öre for a kWh"],
    ["per_mwh", `${home.currency} for a MWh`],
  ];
  const amount = (name) => ({ name, type: "number", value: chosen[name] || null, placeholder: "0" });
  const unitFields = disclosure(
    "If a sensor's label is wrong",
    fields(
      field("The price that you pay is in", select({ name: "import_unit" }, units, chosen.import_unit)),
      field("The price that you earn is in", select({ name: "export_unit" }, units, chosen.export_unit)),
    ),
  );
  const save = ({ on_top: onTop, ...rest }) =>
    home.api.put(PATH, { ...withoutBlanks(rest), on_top: onTop.length > 0 }).then(reload, (error) => {
      unitFields.open ||= error.code === "AMBIGUOUS_PRICE";
      throw error;
    });
  return form(
    "Use these prices",
    save,
    fields(
      field(
        "The price that you pay",
        select({ name: "import_sensor" }, [["", "As in my tariff"], ...named], chosen.import_sensor),
      ),
      field(
        "The price that you earn",
        select({ name: "export_sensor" }, [["", "As in my tariff"], ...named], chosen.export_sensor),
      ),
    ),
    h(
      "p.small.muted",
      "From today they take the place of your tariff's prices for a kWh. Its fixed charges and earlier bills stay.",
    ),
    disclosure(
      "If the sensor leaves out fees or tax",
      fields(
        field(`Added to a kWh bought (${home.currency})`, amount("margin"), "Before tax."),
        field("Tax (%)", { ...amount("tax_percent"), min: 0, max: 100 }),
        field(`Added to a kWh sold (${home.currency})`, amount("export_margin"), "Below zero for a fee."),
      ),
      tick(
        "Keep my tariff's prices, such as network fees, and add the sensor's to them. Its tax then applies to both.",
        { name: "on_top", checked: chosen.on_top },
      ),
    ),
    unitFields,
  );
}
