// A result's chart, with the same figures as a table.

import { h } from "../dom.js";
import { day, label, quantity } from "../format.js";
import { rankedBars, waterfall } from "./bars.js";
import { disclosure, table } from "./layout.js";
import { axis, faded, legend, literal, plot, valueAxis } from "./plot.js";

const SERIES_COLOURS = ["use", "blue", "clay", "plum", "sun", "grey"];
const DAY = /^\d{4}-\d\d-\d\d$/;
const MONTH = /^\d{4}-\d\d$/;
const INSTANT = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)/;
const TIME_LIKE = /^(\d|(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*( \d|$))/;

function colourOf(name, index) {
  if (/^solar/i.test(name)) return "sun";
  return /^(now|without it|as you live now)$/i.test(name) ? "grey" : SERIES_COLOURS[index % SERIES_COLOURS.length];
}

function coloursOf(series) {
  let next = 0;
  return series.map(({ name, colour: own }) => {
    const colour = own ?? colourOf(name, next);
    if (colour === SERIES_COLOURS[next % SERIES_COLOURS.length]) next += 1;
    return colour;
  });
}

function inFull(x) {
  if (DAY.test(x)) return day(x, { weekday: "short", year: "numeric" });
  if (MONTH.test(x)) return day(x, { day: undefined, year: "numeric" });
  const instant = INSTANT.exec(x);
  return instant ? `${day(instant[1], {})}, ${instant[2]}` : x;
}

/** `partial` marks the positions that were measured for only part of their time. */
const namesOf = ({ x, partial = [] }) => x.map((name, i) => inFull(name) + (partial[i] ? " (partial)" : ""));

const inShort = (x) =>
  DAY.test(x)
    ? day(x, {})
    : inFull(x)
        .replace(/^([A-Z][a-z]{2})[a-z]* (\d{4})\b.*/, "$1 $2")
        .replace(/ to .*/, "");

/** Positions, not names, so that an hour that the clocks repeat keeps both its places. */
export function positionAxis(colours, names, width, more) {
  const longest = Math.max(...names.map((name) => name.length));
  const needed = Math.ceil(names.length / Math.max(2, Math.floor((width - 60) / (7 * longest + 26))));
  const every = [1, 2, 3, 4, 6, 8, 12, 16, 24].find((step) => step >= needed) ?? needed;
  const firstHour = Math.max(
    0,
    names.findIndex((name) => name.endsWith(":00")),
  );
  const tickvals = names.map((_, i) => i).filter((i) => i % every === firstHour % every);
  const ticktext = tickvals.map((i) => literal(names[i]));
  return axis(colours, { tickvals, ticktext, tickangle: 0, range: [-0.5, names.length - 0.5], ...more });
}

/** Runs of positions at which no series has a value. */
function gapsIn({ x, series }) {
  const gaps = [];
  x.forEach((_, i) => {
    if (series.some(({ values }) => values[i] !== null)) return;
    if (gaps.at(-1)?.last === i - 1) gaps.at(-1).last = i;
    else gaps.push({ first: i, last: i });
  });
  return gaps;
}

function overTime(chart, tints, height) {
  const { x, series, unit, kind } = chart;
  const names = namesOf(chart);
  const opacity = names.map((name) => (name.endsWith("(partial)") ? 0.4 : 1));
  const hovertext = names.map((name, i) =>
    [literal(name), ...series.map((each) => literal(`${label(each.name)}: ${quantity(each.values[i], unit)}`))].join(
      "<br>",
    ),
  );
  return plot(chart.title, height, (colours, width) => ({
    data: series.map(({ values }, s) => {
      const color = colours[tints[s]];
      const line = {
        mode: x.length < 3 || values.includes(null) ? "lines+markers" : "lines",
        line: { color, width: 2 },
        marker: { size: 3 },
      };
      const area = series.length < 3 && !values.includes(null) && { fill: "tozeroy", fillcolor: faded(color, 0.12) };
      const look =
        kind === "line"
          ? { type: "scatter", ...line, ...area }
          : { type: "bar", marker: { color, opacity, line: { width: 0 } } };
      return { y: values, hovertext, hoverinfo: "text", ...look };
    }),
    layout: {
      barmode: kind === "stacked_bar" ? "relative" : "group",
      bargap: x.length > 120 ? 0 : x.length < 5 ? 0.6 : 0.28,
      barcornerradius: x.length > 60 || kind === "stacked_bar" ? 0 : 3,
      hovermode: series.length > 1 ? "closest" : "x",
      xaxis: positionAxis(colours, x.map(inShort), width),
      yaxis: valueAxis(colours, unit),
      shapes: gapsIn(chart).map(({ first, last }) => ({
        type: "rect",
        layer: "below",
        yref: "paper",
        x0: first - 0.5,
        x1: last + 0.5,
        y0: 0,
        y1: 1,
        fillcolor: faded(colours.grey, 0.25),
        line: { width: 0 },
      })),
    },
  }));
}

function heatMap({ title, x, series, unit }, height) {
  const names = x.map(inFull);
  const known = series.flatMap(({ values }) => values.filter((value) => value !== null));
  const ends = [Math.min, Math.max].map((pick) =>
    quantity(known.length ? known.reduce((a, b) => pick(a, b)) : null, unit),
  );
  const tickvals = series.map((_, i) => i).filter((i) => series.length <= 12 || i % 6 === 0);
  const picture = plot(title, height, (colours, width) => {
    const seam = width / x.length > 7 ? 2 : 0;
    const trace = {
      type: "heatmap",
      z: series.map(({ values }) => values),
      hovertext: series.map(({ name, values }) =>
        values.map((value, i) => literal(`${names[i]}, ${name}: ${quantity(value, unit)}`)),
      ),
      hoverinfo: "text",
      colorscale: [
        [0, faded(colours.sun, 0.22)],
        [0.45, colours.sun],
        [1, colours.clay],
      ],
      showscale: false,
      xgap: seam,
      // With no gap at all, plotly sets a style attribute, which the page's policy forbids.
      ygap: 1,
    };
    const yaxis = axis(colours, {
      autorange: "reversed",
      tickvals,
      ticktext: tickvals.map((i) => literal(series[i].name)),
      ticks: "",
    });
    return { data: [trace], layout: { xaxis: positionAxis(colours, x.map(inShort), width, { ticks: "" }), yaxis } };
  });
  const hasGaps = known.length < x.length * series.length;
  return [
    picture,
    h("p.legend", { "aria-hidden": "true" }, h("span.ramp", ends[0], h("i"), ends[1]), hasGaps && "Blank: no readings"),
  ];
}

/** Built when opened, because a year's heat map has thousands of cells. */
export function asTable({ title, series, unit, ...positions }) {
  const details = disclosure("Show as a table");
  const rows = () =>
    namesOf(positions).map((name, i) => [name, ...series.map((each) => quantity(each.values[i], each.unit ?? unit))]);
  const build = () =>
    details.lastChild.append(table(title, ["When", ...series.map(({ name }) => `#${label(name)}`)], rows()));
  details.addEventListener("toggle", build, { once: true });
  return details;
}

export function chart(data, { height = 240, titled = true } = {}) {
  if (!data?.x.length || !data.series.length) return null;
  const tints = coloursOf(data.series);
  const keys = data.series.length > 1 ? data.series.map(({ name }, s) => [label(name), tints[s]]) : [];
  const frame = (...content) => h("figure.chart", h("figcaption", { class: !titled && "unseen" }, data.title), content);
  if (data.kind === "waterfall") return frame(waterfall(data));
  if (data.kind === "heatmap") return frame(heatMap(data, height), asTable(data));
  if (data.kind === "bar" && data.x.length <= 40 && !data.x.every((x) => TIME_LIKE.test(x))) {
    return frame(rankedBars(data, tints), keys.length > 0 && legend(keys));
  }
  if (gapsIn(data).length) keys.push(["No readings", "gap"]);
  if (data.partial?.includes(true)) keys.push(["Only partly measured", tints[0], "partial"]);
  return frame(overTime(data, tints, height), keys.length > 0 && legend(keys), asTable(data));
}
