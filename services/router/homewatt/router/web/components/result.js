// The parts that every result has: a first figure, a summary, notes, and where its figures came from.

import { h } from "../dom.js";
import { label, quantity } from "../format.js";
import { chart } from "./chart.js";
import { disclosure, figure, table } from "./layout.js";
import { withCode } from "./states.js";

// The page's own label says this on every view.
export const DEMO_NOTE = "This is a demo home: its readings are synthetic.";

export const bullets = (texts) =>
  texts.length > 0 &&
  h(
    "ul.notes",
    texts.map((text) => h("li", withCode(text))),
  );

export function notes({ notes: all = [] }, title = "Assumptions and notes") {
  const shown = all.filter((note) => note !== DEMO_NOTE);
  return shown.length > 0 && disclosure(title, bullets(shown));
}

export function factTable(facts) {
  const cells = ({ name, value, unit, source }) => [
    [label(name), source && h("small", label(source))],
    quantity(value, unit),
  ];
  return table("Figures", ["Figure and source", "#Value"], facts.map(cells));
}

export function result(answer) {
  const [first] = answer.facts;
  return h(
    "div.stack",
    first &&
      figure(
        quantity(first.value, first.unit),
        first.name.replaceAll("_", " ").replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase()),
      ),
    h("p.prose", withCode(answer.summary)),
    chart(answer.chart),
    notes(answer),
  );
}
