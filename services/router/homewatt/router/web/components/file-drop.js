// Sending files, and asking whatever the server needs to know to read them.

import { fill, focusOn, h } from "../dom.js";
import { label } from "../format.js";
import { icon } from "../icons.js";
import { choices, field, form } from "./forms.js";
import { table } from "./layout.js";
import { failure, notice, withCode, withoutOptions, working } from "./states.js";

export const QUESTIONS = {
  date_order: [
    "How are dates written?",
    [
      ["mdy", "Month first: 07/04 is July 4"],
      ["dmy", "Day first: 07/04 is 7 April"],
      ["ymd", "Year first"],
    ],
  ],
  stamps: [
    "Is a row's time the start or the end of its interval?",
    [
      ["start", "The start"],
      ["end", "The end"],
    ],
  ],
  decimal: [
    "How are decimals written?",
    [
      ["point", "With a point: 1.250 is one and a quarter"],
      ["comma", "With a comma: 1,250 is one and a quarter"],
    ],
  ],
  price_unit: [
    "What unit are the prices in?",
    [
      ["per_kwh", "Whole currency for a kWh, such as 0.15"],
      ["cents_per_kwh", "Cents or pence for a kWh, such as 15"],
      ["per_mwh", "Whole currency for a MWh, such as 150"],
    ],
  ],
  temperature_unit: [
    "What unit are the temperatures in?",
    [
      ["F", "Fahrenheit"],
      ["C", "Celsius"],
    ],
  ],
  interval_minutes: ["How many minutes does each reading cover?"],
  offsets: [
    "Are its times in the zone that they are marked with?",
    [
      ["ignored", "No, they are this home's clock times"],
      ["stated", "Yes, as marked"],
    ],
  ],
  repeated: [
    "What should be done with rows that share a time?",
    [
      ["add", "Add them up"],
      ["last", "Keep the last of them"],
    ],
  ],
  file_timezone: ["Which time zone are the times in? Such as UTC"],
  label: ["Which tariff is yours?"],
};

export function questionForm(refusal, questions, answer) {
  const asked = refusal.body.needs.map((name) => [name, ...(questions[name] ?? [label(name)])]);
  // A list of choices may be in the very sentence that names the option.
  const text = refusal.body.needs.includes("label") ? refusal.message : withoutOptions(refusal.message);
  const [headings, ...rows] = refusal.body.rows ?? [];
  return h(
    "div.question.stack",
    h("h3", "One thing to settle first"),
    h(
      "p.muted",
      withCode(text.replace(/^Cannot import (.+?)\. It /, "$1 ").replace(/^Cannot import (.+?)\. /, "$1: ")),
    ),
    headings && table("The file's first rows and its last", headings, rows),
    form(
      "Read the file",
      answer,
      asked.map(([name, title, options]) =>
        options
          ? choices(title, { type: "radio", name, required: true }, options)
          : field(title, { name, required: true }),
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
        if (multiple || dataTransfer.files.length < 2) attempt([...dataTransfer.files]);
        else fill(outcome, notice("bad", "This takes one file at a time. Drop the one that you want."));
      },
    },
    h("input.unseen", { type: "file", multiple, onchange }),
    h("span.medallion", icon("upload")),
    h("span", h("strong", title), " or ", h("u", "choose a file")),
    h("small", hint),
  );
  return h("div.stack", zone, outcome);
}
