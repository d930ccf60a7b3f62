// Named amounts as rows of bars. Being text and boxes, they wrap on a phone and can be read aloud.

import { h } from "../dom.js";
import { label, quantity } from "../format.js";

/** Each row is { name, spans: [{ from, to, colour, text }] }. */
export function barRows(rows) {
  const ends = rows.flatMap(({ spans }) => spans.flatMap(({ from, to }) => [from, to]));
  const least = Math.min(...ends);
  const percent = (amount) => `${(100 * amount) / (Math.max(...ends) - least || 1)}%`;
  const bar = ({ from, to, colour, text, series }) => [
    h(
      "span.track",
      h("i", {
        style: {
          marginLeft: percent(Math.min(from, to) - least),
          width: percent(Math.abs(to - from)),
          background: `var(--${colour})`,
        },
      }),
    ),
    h("span.amount", series && h("span.unseen", `${series}: `), text),
  ];
  return h(
    "ul.bars",
    rows.map(({ name, spans, isTotal }) =>
      h("li", { class: isTotal && "total" }, h("span.name", name), spans.map(bar)),
    ),
  );
}

export const rankedBars = ({ x, series, unit }, colours) =>
  barRows(
    x.map((name, i) => ({
      name,
      spans: series.map(({ name, values }, s) => ({
        from: 0,
        to: values[i] ?? 0,
        colour: colours[s],
        text: quantity(values[i], unit),
        series: series.length > 1 && label(name),
      })),
    })),
  );

/** From a first total, through signed steps, to a last. Totals are marks, so the steps fill the width. */
export function waterfall({ x, series: [{ values }], unit }) {
  let level = 0;
  const rows = x.map((name, i) => {
    const amount = values[i] ?? 0;
    const isTotal = i === 0 || i === x.length - 1;
    const from = isTotal ? amount : level;
    level = isTotal ? amount : level + amount;
    const text = (!isTotal && amount > 0 ? "+" : "") + quantity(values[i], unit);
    return { name, isTotal, spans: [{ from, to: level, text, colour: isTotal ? "ink" : amount > 0 ? "clay" : "use" }] };
  });
  const list = barRows(rows);
  list.classList.add("waterfall");
  return list;
}
