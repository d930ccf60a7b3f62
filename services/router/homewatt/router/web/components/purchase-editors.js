// The forms for questions about equipment. Each editor gives a `view`, and can `read` its request.
// An empty box takes the usual figure, which its placeholder shows.

import { h } from "../dom.js";
import { currencySign, label } from "../format.js";
import { choices, field, fields, select, tick, valuesOf, withoutBlanks } from "./forms.js";
import { disclosure } from "./layout.js";
import { priceBox } from "./tariff-form.js";

const HOURS = Array.from({ length: 24 }, (_, hour) => [hour, `${String(hour).padStart(2, "0")}:00`]);
const FUELS = [
  ["gas", "Gas"],
  ["oil", "Oil"],
  ["propane", "Propane"],
  ["resistance", "Electric resistance"],
];
const UNITS = [
  ["", "The usual one"],
  ["therm", "Therm"],
  ["ccf", "Ccf"],
  ["m3", "Cubic metre"],
  ["gallon", "Gallon"],
  ["litre", "Litre"],
  ["kwh", "kWh"],
];
const LOADS = {
  ev_charger: "EV charger",
  heat_pump: "Heat pump",
  heat_pump_water_heater: "Heat-pump water heater",
  water_heater: "Electric water heater",
  range: "Electric range",
  dryer: "Electric dryer",
  hot_tub: "Hot tub",
  air_conditioner: "Air conditioner",
  heat_strips: "Backup heat strips",
  other: "Something else",
};
const YES_OR_NO = [
  ["true", "Yes"],
  ["false", "No"],
];

/** `build(boxes)` gives the main fields and the further ones. What has no box is kept as it was. */
function editor(home, current, build) {
  const given = current ?? {};
  const sign = currencySign(home.currency);
  const number = (title, name, placeholder = "", more = {}) =>
    field(title.replace("¤", sign), { name, type: "number", min: 0, value: given[name] ?? "", placeholder, ...more });
  const menu = (title, name, options, usual = "") => {
    const value = String(given[name] ?? usual);
    const all = options.some(([each]) => String(each) === value) ? options : [...options, [value, value]];
    return field(
      title,
      select(
        { name },
        all.map(([each, text]) => [String(each), text]),
        value,
      ),
    );
  };
  const boxes = {
    given,
    number,
    menu,
    text: (title, name, placeholder, more) => field(title, { name, value: given[name] ?? "", placeholder, ...more }),
    perKwh: (title, name, placeholder) =>
      field(
        `${title} (${sign} a kWh)`,
        priceBox(name, home.currency, { min: 0, placeholder, value: given[name] ?? "" }),
      ),
    price: (title = "Price, fitted") => number(`${title} (¤)`, "price", "For payback"),
    rebates: () => [
      number("Rebate (¤)", "rebate", "None"),
      number("Rebate (%)", "rebate_percent", "None", { max: 100 }),
      number("Or you would spend (¤)", "avoided_price", "Nothing"),
      number("Other savings a year (¤)", "other_saving", "None", { min: false }),
    ],
  };
  const [main, further] = build(boxes);
  const view = h("div.stack", fields(main), further && disclosure("More assumptions", fields(further)));
  return { view, read: () => withoutBlanks({ ...given, ...valuesOf(view) }) };
}

/** Parts that each have a tick, and show their editor while it is set. */
function optional(title, parts) {
  const sections = parts.map(({ key, name, isOn, edit }) => {
    const view = h("fieldset.part", { hidden: !isOn, disabled: !isOn }, h("legend", name), edit.view);
    const onchange = ({ target }) => Object.assign(view, { hidden: !target.checked, disabled: !target.checked });
    return { key, edit, view, toggle: tick(name, { checked: isOn, onchange }) };
  });
  return {
    view: [
      h(
        "fieldset",
        h("legend", title),
        h(
          "div.ticks",
          sections.map(({ toggle }) => toggle),
        ),
      ),
      sections.map(({ view }) => view),
    ],
    read: () => sections.filter(({ view }) => !view.hidden).map(({ key, edit }) => [key, edit.read()]),
  };
}

const gridBoxes = (home, { text, number }) => [
  home.currency === "USD" &&
    text("ZIP code", "postcode", "For your region's rate", {
      pattern: "\\d{5}",
      inputmode: "numeric",
      title: "Five digits",
    }),
  number("Your grid's kg a kWh", "kg_per_kwh", ["USD", "GBP"].includes(home.currency) ? "As published" : "", {
    max: 3,
  }),
];

function purchaseBoxes(home) {
  const isUs = home.currency === "USD";
  const usualUnits = { USD: "therm or gallon", CAD: "m³ or litre" }[home.currency] ?? "kWh or litre";
  const heater = ({ menu, number, price, rebates, given }, spent, efficiency, cop, more) => [
    [
      menu("In place of", "replaces", FUELS, "gas"),
      number("Its fuel costs (¤ a year)", "fuel_per_year", spent),
      number(
        `Fuel price (¤ a ${given.fuel_price_unit ?? given.fuel_unit ?? usualUnits})`,
        "fuel_price",
        "A round figure",
      ),
      price(),
    ],
    [
      menu("Priced by the", "fuel_price_unit", UNITS),
      number("Or fuel used a year", "fuel_used"),
      menu("Measured by the", "fuel_unit", UNITS),
      number("Share of it replaced (%)", "share_percent", "100", { min: 1, max: 100 }),
      number("Old heater's efficiency (%)", "old_efficiency_percent", efficiency, { min: 20, max: 100 }),
      number("Heat for each kWh (COP)", "cop", cop, { min: 1, max: 7 }),
      more,
      rebates(),
    ],
  ];
  return {
    solar: [
      "Solar panels",
      ({ number, price, perKwh, rebates, given }) => [
        [
          number("Size (kW)", "kw", given.panels || given.covers_percent ? "" : "6", { min: 0.1, max: 200 }),
          price(),
          perKwh("Exports earn", "export_price", "As on your tariff"),
        ],
        [
          number("Or number of panels", "panels", "", { min: 1, max: 250, step: 1 }),
          number("Watts each", "panel_watts", "400", { min: 100, max: 800 }),
          number("Or share of use to cover (%)", "covers_percent", "", { min: 1, max: 300 }),
          number("Tilt (°)", "tilt", "25", { max: 90 }),
          number("Facing (180° is south)", "azimuth", "The equator", { max: 360 }),
          number("Losses, with shade (%)", "loss_percent", "14", { max: 90 }),
          rebates(),
        ],
      ],
    ],
    battery: [
      "Battery",
      ({ number, price, rebates }) => [
        [number("Size (kWh)", "kwh", "13.5", { min: 0.5, max: 500 }), price()],
        [
          number("Power (kW)", "kw", "5", { min: 0.1, max: 200 }),
          number("Round trip (%)", "efficiency_percent", "90", { min: 50, max: 100 }),
          rebates(),
        ],
      ],
    ],
    ev: [
      "Electric car",
      ({ number, menu, price, rebates, given }) => {
        const inMiles =
          given.miles_per_year || (!given.km_per_year && (home.temperature_unit === "F" || home.currency === "GBP"));
        return [
          [
            inMiles
              ? number("Miles a year", "miles_per_year", "10,000", { min: 1, max: 100_000 })
              : number("Kilometres a year", "km_per_year", "15,000", { min: 1, max: 160_000 }),
            menu("Count the fuel saved", "against_fuel", YES_OR_NO, true),
            number(
              `Fuel price (¤ a ${given.fuel_unit ?? (isUs ? "gallon" : "litre")})`,
              "fuel_price",
              "A round figure",
            ),
            price("Price over a fuel car"),
          ],
          [
            inMiles
              ? number("Old car's mpg", "mpg", isUs ? "28" : "40", { min: 3, max: 200 })
              : number("Old car's litres for 100 km", "litres_per_100_km", "7.5", { min: 1, max: 80 }),
            number("Or fuel costs (¤ a year)", "fuel_per_year"),
            inMiles
              ? number("Miles a kWh", "miles_per_kwh", "3", { min: 0.5, max: 10 })
              : number("kWh for 100 km", "kwh_per_100_km", "20.5", { min: 5, max: 125 }),
            menu("Charging from", "start_hour", [["", "The night's cheapest hours"], ...HOURS]),
            number("Charger (kW)", "charger_kw", "7.2", { min: 1, max: 25 }),
            rebates(),
          ],
        ];
      },
    ],
    heat_pump: [
      "Heat pump",
      (boxes) => heater(boxes, "From your bills", "80, or 100 if electric", "From your weather"),
    ],
    water_heater: [
      "Heat-pump water heater",
      (boxes) =>
        heater(boxes, "If you know", "60, or 92 if electric", "2.8", [
          boxes.number("People", "people", "3", { min: 1, max: 20, step: 1 }),
          boxes.menu("Heating from", "start_hour", [["", "As water is used"], ...HOURS]),
        ]),
    ],
    tariff: [
      "Another tariff",
      ({ text, number, perKwh }) => [
        [text("Called", "name", "The cheapest compared"), perKwh("Or a flat price", "price", "")],
        [
          number("Fixed charge (¤ a month)", "fixed_per_month", "As now"),
          perKwh("Exports earn", "export_price", "As now"),
        ],
      ],
    ],
    carbon: ["Show the carbon too", (boxes) => [gridBoxes(home, boxes)]],
  };
}

export function changesEditor(home, current) {
  const { remove = [], ...rest } = current;
  const purchases = Object.entries(purchaseBoxes(home)).map(([key, [name, build]]) => ({
    key,
    name,
    isOn: Boolean(current[key]),
    edit: editor(home, current[key], build),
  }));
  const removals = (remove.length ? remove : [null]).map((removal) => ({
    key: "remove",
    name: removal ? `Without the ${label(removal.what).toLowerCase()}` : "Take something away",
    isOn: Boolean(removal),
    edit: editor(home, removal, ({ text, number }) => [
      [
        text("What", "what", "Hot tub, solar, a circuit", { required: true }),
        number("Its kWh a year", "kwh_per_year", "From your readings", { min: 0.1 }),
      ],
    ]),
  }));
  const parts = optional("Try", [...purchases.slice(0, -1), ...removals, purchases.at(-1)]);
  const shared = Object.fromEntries(
    Object.entries(rest).filter(([key]) => !purchases.some((part) => part.key === key)),
  );
  const whole = editor(home, shared, ({ menu, price, rebates }) => [
    [
      menu(
        "Price them",
        "separately",
        [
          ["false", "Together"],
          ["true", "Each on its own"],
        ],
        false,
      ),
      price("One price for all"),
      rebates(),
    ],
  ]);
  const together = disclosure("With several", whole.view);
  together.open = Boolean(current.price || current.separately);
  function read() {
    const chosen = parts.read();
    const taken = chosen.filter(([key]) => key === "remove").map(([, removal]) => removal);
    return { ...whole.read(), ...Object.fromEntries(chosen), remove: taken };
  }
  return { view: [parts.view, together], read };
}

export const ownedEditor = (home, current) =>
  editor(home, current, ({ menu, number, price, rebates }) => [
    [
      menu(
        "Equipment",
        "equipment",
        [
          ["solar", "Solar panels"],
          ["battery", "Battery"],
        ],
        "solar",
      ),
      price("You paid"),
    ],
    [
      number("Installed in", "year", "A year", { min: 1970, max: 2100, step: 1 }),
      number("Size of panels (kW)", "kw", "From your readings", { min: 0.1, max: 200 }),
      rebates(),
    ],
  ]);

export function panelEditor(home, { loads = [], ...rest }) {
  const panel = editor(home, rest, ({ number }) => [
    [
      number("Main breaker (amps)", "amps", "If you know", { min: 15, max: 1200 }),
      number("Volts", "volts", ["USD", "CAD"].includes(home.currency) ? "240" : "230", { min: 100, max: 480 }),
    ],
  ]);
  const parts = optional(
    "To add",
    Object.entries(LOADS).map(([kind, name]) => {
      const load = loads.find((each) => each.kind === kind);
      const build = ({ number, given }) => [
        [
          number("It draws (amps)", "amps", kind === "other" ? "" : "A round figure", { min: 1, max: 400 }),
          given.breaker_amps
            ? number("Or its breaker (amps)", "breaker_amps", "", { min: 1, max: 400 })
            : number("Or kW", "kw", "", { min: 0.1, max: 200 }),
        ],
      ];
      return { key: kind, name, isOn: Boolean(load), edit: editor(home, load, build) };
    }),
  );
  return {
    view: [panel.view, parts.view],
    read: () => ({ ...panel.read(), loads: parts.read().map(([kind, load]) => ({ ...load, kind })) }),
  };
}

export function outageEditor(home, current, circuits = []) {
  const names = [...new Set([...circuits, ...(current.circuits ?? [])])];
  return editor(home, current, ({ number, menu }) => [
    [
      number("Outage (hours)", "hours", "24", { min: 0.25, max: 336 }),
      menu(
        "Keep running",
        "essentials",
        [
          ["false", "The whole home"],
          ["true", "Only what is always on"],
        ],
        false,
      ),
      number("A battery to judge (kWh)", "kwh", "None", { min: 0.1, max: 1000 }),
    ],
    [
      number("Share of usual use (%)", "share_percent", "100", { min: 1, max: 100 }),
      number("Or a steady load (kW)", "load_kw", "", { min: 0.001, max: 200 }),
      menu("Your panels keep working", "with_solar", YES_OR_NO, true),
      number("Reaches the home (%)", "efficiency_percent", "95", { min: 50, max: 100 }),
      names.length > 0 &&
        choices(
          "Only these circuits",
          { name: "circuits" },
          names.map((name) => [name, label(name)]),
          current.circuits,
        ),
    ],
  ]);
}

export const carbonEditor = (home, current) =>
  editor(home, current, (boxes) => [
    gridBoxes(home, boxes),
    [boxes.text("From", "from", "", { type: "date" }), boxes.text("To", "to", "", { type: "date" })],
  ]);

/** By a chat request's `change`. */
export const EDITORS = {
  buy: changesEditor,
  owned: ownedEditor,
  panel: panelEditor,
  outage: outageEditor,
  carbon: carbonEditor,
};
