// A plan's day: the price, when each device runs, and the power drawn against the home's limit.

import { h } from "../dom.js";
import { price, quantity } from "../format.js";
import { asTable, positionAxis } from "./chart.js";
import { axis, faded, legend, literal, plot, valueAxis } from "./plot.js";

const LANE_PX = 26;
const [PRICE_PX, POWER_PX, GAP_PX] = [70, 130, 22];

export function timeline(plan, currency) {
  const { times, loads, import_limit_kw: limitKw } = plan;
  const lanesPx = LANE_PX * loads.length;
  const height = PRICE_PX + lanesPx + POWER_PX + 2 * GAP_PX;
  const band = (fromPx, sizePx) => [fromPx / height, (fromPx + sizePx) / height];
  const steps = (values, yaxis, word, line, more) => ({
    type: "scatter",
    mode: "lines",
    x: [-0.5, ...values.map((_, i) => i), values.length - 0.5],
    y: [values[0], ...values, values.at(-1)],
    hovertext: ["", ...values.map((value, i) => `${times[i]}: ${word(value, i)}`), ""],
    hoverinfo: "text",
    yaxis,
    line: { shape: "hvh", width: 2, ...line },
    ...more,
  });
  const shaded = (color) => ({ fill: "tozeroy", fillcolor: faded(color, 0.16) });
  const inKw = (what) => (kw) => `${quantity(kw, "kW")} ${what}`;
  const priced = (value, i) => `${price(value, currency)} a kWh${plan.estimated[i] ? " (estimated)" : ""}`;

  const picture = plot("The plan's schedule against price and power", height + 40, (colours, width) => {
    const lanes = {
      type: "heatmap",
      yaxis: "y2",
      z: loads.map(({ kw }) => {
        const mostKw = Math.max(0.01, ...kw.map(Math.abs));
        return kw.map((value) =>
          Math.abs(value) < 0.01 ? 0 : Math.sign(value) * (0.3 + (0.7 * Math.abs(value)) / mostKw),
        );
      }),
      hovertext: loads.map(({ name, kw }) =>
        kw.map((value, i) => literal(`${name}, ${times[i]}: ${quantity(value, "kW")}`)),
      ),
      hoverinfo: "text",
      colorscale: [
        [0, colours.blue],
        [0.5, colours.sunken],
        [1, colours.use],
      ],
      zmin: -1,
      zmax: 1,
      ygap: 7,
      showscale: false,
    };
    const limit = {
      type: "line",
      xref: "paper",
      x0: 0,
      x1: 1,
      y0: limitKw,
      y1: limitKw,
      line: { color: colours.clay, width: 1.5, dash: "dash" },
    };
    const topKw = Math.max(limitKw ?? 0, ...plan.import_kw, ...plan.baseline_import_kw, 1);
    const names = loads.map(({ name }) => literal(name.length > 14 ? `${name.slice(0, 13)}…` : name));
    return {
      data: [
        steps(plan.import_price, "y3", priced, { color: colours.sun }, shaded(colours.sun)),
        lanes,
        steps(plan.baseline_import_kw, "y", inKw("without the plan"), { color: colours.grey, width: 1.5 }),
        steps(plan.import_kw, "y", inKw("with the plan"), { color: colours.use }, shaded(colours.use)),
      ],
      layout: {
        xaxis: positionAxis(colours, times, width - 40, { ticks: "" }),
        yaxis: valueAxis(colours, "kW", { domain: band(0, POWER_PX), range: [0, topKw * 1.1], nticks: 4 }),
        yaxis2: axis(colours, {
          domain: band(POWER_PX + GAP_PX, lanesPx || 1),
          autorange: "reversed",
          tickvals: names.map((_, i) => i),
          ticktext: names,
          ticks: "",
        }),
        yaxis3: valueAxis(colours, currency, {
          domain: band(height - PRICE_PX, PRICE_PX),
          nticks: 3,
          tickformat: ".2f",
        }),
        shapes: limitKw ? [limit] : [],
      },
    };
  });

  const series = [
    { name: "Price", values: plan.import_price, unit: `${currency}/kWh` },
    ...loads.map(({ name, kw }) => ({ name, values: kw })),
    { name: "Grid, with the plan", values: plan.import_kw },
    { name: "Grid, without it", values: plan.baseline_import_kw },
  ];
  return h(
    "figure.chart",
    picture,
    legend([
      [plan.estimated.includes(true) ? "Price of a kWh, partly estimated" : "Price of a kWh", "sun", "line"],
      ["Running", "use"],
      loads.some(({ kw }) => kw.some((value) => value < -0.01)) && ["Battery supplying", "blue"],
      ["From the grid", "use", "line"],
      ["Without the plan", "grey", "line"],
      limitKw && [`Limit, ${quantity(limitKw, "kW")}`, "clay", "dashed"],
    ]),
    asTable({ title: "The plan's schedule", x: times, series, unit: "kW" }),
  );
}
