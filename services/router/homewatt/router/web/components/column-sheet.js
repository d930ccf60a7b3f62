// A file's first rows, with a choice over each column of what it holds.

import { fill, h } from "../dom.js";
import { number, quantity } from "../format.js";
import { select } from "./forms.js";

export const FLOWS = {
  import: "Bought from the grid",
  export: "Sent to the grid",
  solar: "Solar",
  consumption: "Home use",
};
export const ROLES = {
  ...FLOWS,
  net: "Grid both ways: plus is bought",
  "net-export": "Grid both ways: plus is sent",
  circuit: "An appliance or circuit",
  controlled: "Controlled load",
  battery: "A battery",
  cost: "What it cost",
  credit: "What export earned",
  ignore: "Leave it out",
};
const AGAIN = "again";
const NOT_ENERGY = ["ignore", "battery", "cost", "credit"];
const MOST_IN_VIEW = 4;

const wayOf = ({ unit, form }) => `${unit} ${form}`;
const inWords = ({ unit, form }) =>
  form === "counter" ? `Running total in ${unit}` : unit.endsWith("h") ? `${unit} in each row` : `Average ${unit}`;

function dayShape({ name, day }) {
  if (!day.length) return h("small", "No times of day");
  const tallest = Math.max(...day.map((value) => Math.abs(value ?? 0))) || 1;
  const peak = day.findIndex((value) => Math.abs(value ?? 0) === tallest);
  const bar = (value) =>
    h("i", { class: value < 0 && "below", style: { height: `${(100 * Math.abs(value ?? 0)) / tallest}%` } });
  return [
    h(
      "div.day-shape",
      { role: "img", "aria-label": `A usual day of ${name}${peak < 0 ? "" : `, highest at ${peak}:00`}` },
      day.map(bar),
    ),
    h(
      "div.day-hours",
      { "aria-hidden": "true" },
      ["0", "12", "24"].map((hour) => h("span", hour)),
    ),
  ];
}

function columnChoices(column, use, mayBeRight) {
  const isAsked = (...needs) => !mayBeRight && column.asks.some((need) => needs.includes(need));
  const suggested = use.repeats ? AGAIN : use.role;
  const roles = [
    ["", "Choose…"],
    ...(use.repeats ? [[AGAIN, "The same as another column"]] : []),
    ...Object.entries(ROLES),
  ];
  const role = select(
    { required: true, "aria-label": `What ${column.name} is` },
    roles,
    isAsked("column", "flow", "meter") ? "" : (suggested ?? ""),
  );
  const ways = column.totals.map((way) => [wayOf(way), `${inWords(way)}: ${quantity(way.kwh, "kWh")}`]);
  const way = select(
    { required: true, "aria-label": `Figures of ${column.name}` },
    [["", "Choose…"], ...ways],
    isAsked("unit", "values") ? "" : wayOf({ form: "amounts", ...use }),
  );
  const scale = h("input", {
    type: "number",
    step: "any",
    required: true,
    value: use.scale ?? 1,
    "aria-label": `Multiply ${column.name} by`,
  });
  const total = h("strong");
  const update = () => {
    way.disabled = NOT_ENERGY.includes(role.value) || !ways.length;
    way.hidden = way.disabled;
    const chosen = !way.disabled && column.totals.find((each) => wayOf(each) === way.value);
    fill(
      total,
      chosen
        ? quantity((chosen.kwh * scale.value) / (use.scale || 1), "kWh")
        : role.value === "ignore" && use.why && h("small", use.why),
    );
  };
  for (const control of [role, way, scale]) control.addEventListener("input", update);
  update();

  const chosenUse = (roleOfRepeats) => {
    const [unit, form] = way.disabled ? [] : way.value.split(" ");
    const factor = Number(scale.value);
    const kept =
      role.value === AGAIN
        ? { ...use, role: roleOfRepeats(use.role) }
        : role.value === suggested
          ? use
          : { role: role.value };
    return { ...kept, unit, form, scale: factor === 1 && use.scale == null ? null : factor };
  };
  return { column, suggested, role, way, scale, total, update, chosenUse };
}

/** The table, and `layout()` to give what was chosen in it. What is asked starts blank, unless the suggestion `mayBeRight`. */
export function columnSheet({ file, layout, times, columns }, mayBeRight) {
  const all = columns.map((column) => columnChoices(column, layout.columns[column.name], mayBeRight));
  // In a wide file, what is asked about would otherwise be out of sight.
  const shown =
    all.length > MOST_IN_VIEW
      ? all.toSorted((a, b) => Boolean(b.column.asks.length) - Boolean(a.column.asks.length))
      : all;
  // A column that repeats another follows it, or takes its place if it is left out.
  const roleOfRepeats = (old) =>
    all.find(({ suggested, role }) => suggested === old && role.value !== "ignore")?.role.value ?? old;
  const line = (title, cell, tag = "td") =>
    h(
      "tr",
      h("th", { scope: "row" }, title),
      shown.map((each) =>
        h(tag, { class: each.column.asks.length > 0 && "asked", scope: tag === "th" && "col" }, cell(each)),
      ),
    );
  const figure = (value) => (value === null ? "" : number(value, 4));
  const table = h(
    "table",
    h(
      "thead",
      line("Column", ({ column }) => column.name, "th"),
    ),
    h(
      "tbody",
      line("It is", ({ role }) => role),
      line("Its figures", ({ way }) => way),
      line("Multiply by", ({ scale }) => scale),
      line("That gives", ({ total }) => total),
      line("A usual day", ({ column }) => dayShape(column)),
      times.map((time, i) => line(time, ({ column }) => figure(column.figures[i]))),
    ),
  );
  const unchosen = () => all.filter(({ role }) => !role.value);
  const leaveOutTheRest = () => {
    for (const { role, update } of unchosen()) {
      role.value = "ignore";
      update();
    }
  };
  return {
    element: [
      all.length > 1 &&
        h("small", `It has ${all.length} columns of figures. Scroll sideways for any that are out of view.`),
      h("div.table.sheet", { role: "region", "aria-label": `The columns of ${file}`, tabindex: 0 }, table),
      unchosen().length > 2 &&
        h(
          "div.row",
          h("button.small", { type: "button", onclick: leaveOutTheRest }, "Leave out the columns not chosen"),
        ),
    ],
    layout: () => ({
      ...layout,
      file,
      columns: {
        ...layout.columns,
        ...Object.fromEntries(all.map((each) => [each.column.name, each.chosenUse(roleOfRepeats)])),
      },
    }),
  };
}
