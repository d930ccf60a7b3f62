// Sending files, and asking whatever the server needs to know to read them.

import { fill, focusOn, h } from "../dom.js";
import { label } from "../format.js";
import { icon } from "../icons.js";
import { choices, field, form } from "./forms.js";
import { failure, withCode, working } from "./states.js";

export const QUESTIONS = {
  unit: ["What unit are the readings in?", [["kWh", "kWh, energy (most utilities)"], ["Wh", "Wh, energy"], ["kW", "kW, average power"], ["W", "W, average power"]]],
  flow: ["What do the readings measure?", [["import", "Bought from the grid"], ["export", "Sent to the grid"], ["solar", "Made by solar panels"], ["consumption", "All that the home used"]]],
  date_order: ["How are dates written?", [["mdy", "Month first: 07/04 is July 4"], ["dmy", "Day first: 07/04 is 7 April"], ["ymd", "Year first"]]],
  stamps: ["Is a row's time the start or the end of its interval?", [["start", "The start"], ["end", "The end"]]],
  values: ["What does each row hold?", [["amounts", "The amount in that interval"], ["counter", "A running total, as on the meter's dial"]]],
  decimal: ["How are decimals written?", [["point", "With a point: 1.250 is one and a quarter"], ["comma", "With a comma: 1,250 is one and a quarter"]]],
  price_unit: ["What unit are the prices in?", [["per_kwh", "Whole currency for a kWh, such as 0.15"], ["cents_per_kwh", "Cents or pence for a kWh, such as 15"], ["per_mwh", "Whole currency for a MWh, such as 150"]]],
  temperature_unit: ["What unit are the temperatures in?", [["F", "Fahrenheit"], ["C", "Celsius"]]],
  interval_minutes: ["How many minutes does each reading cover?"],
  file_timezone: ["Which time zone are the times in? Such as UTC"],
  meter: ["Which meter is yours? Or type all"],
  label: ["Which tariff is yours?"],
  column: ["What does the column hold? Such as Mains=import"],
};

function questionForm(refusal, questions, answer) {
  const asked = refusal.body.needs.map((name) => [name, ...(questions[name] ?? [label(name)])]);
  // Where the page offers the choices, the server's advice on naming an option would only confuse.
  const offersAll = asked.every(([, , options]) => options);
  const sentences = refusal.message.split(/(?<=\.) (?=[A-Z])/).filter((text) => !offersAll || !text.includes("`"));
  return h(
    "div.question.stack",
    h("h3", "One thing to settle first"),
    h("p.muted", withCode(sentences.join(" ").replace(/^Cannot import (.+?)\. It /, "$1 "))),
    form(
      "Read the file",
      answer,
      asked.map(([name, title, options]) =>
        options ? choices(title, { type: "radio", name, required: true }, options) : field(title, { name, required: true }),
      ),
    ),
  );
}

/** `send(files, answers)` uploads, and gives what to show afterwards. */
export function fileDrop({ title, hint, multiple = false, questions = QUESTIONS, send }) {
  const outcome = h("div.outcome");

  async function attempt(files, answers = {}) {
    if (!files.length) return;
    fill(outcome, working(`Reading ${files.map(({ name }) => name).join(", ")}…`));
    const shown = await send(files, answers).catch((error) =>
      error.code === "AMBIGUOUS_FILE" && error.body.needs?.length
        ? questionForm(error, questions, (more) => attempt(files, { ...answers, ...more }))
        : failure(error),
    );
    fill(outcome, shown);
    if (shown) focusOn(outcome);
  }

  const onchange = ({ target }) => {
    attempt([...target.files]);
    target.value = ""; // so that the same file can be chosen again
  };
  const zone = h(
    "label.drop",
    {
      ondragover: () => zone.classList.add("over"),
      ondragleave: () => zone.classList.remove("over"),
      ondrop: ({ dataTransfer }) => {
        zone.classList.remove("over");
        attempt([...dataTransfer.files].slice(0, multiple ? undefined : 1));
      },
    },
    h("input.unseen", { type: "file", multiple, onchange }),
    h("span.medallion", icon("upload")),
    h("span", h("strong", title), " or ", h("u", "choose a file")),
    h("small", hint),
  );
  return h("div.stack", zone, outcome);
}
