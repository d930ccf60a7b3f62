// Dropping in meter files. They are tried first, and stored once their reading has been seen.

import { fill, focusOn, h } from "../dom.js";
import { count, days, label, number, quantity } from "../format.js";
import { QUESTIONS, fileDrop } from "./file-drop.js";
import { field, fields, form, select, withoutBlanks } from "./forms.js";
import { disclosure, figure, table } from "./layout.js";
import { bullets } from "./result.js";

export const FLOWS = { import: "Bought from the grid", export: "Sent to the grid", solar: "Solar", consumption: "Home use" };
const CORRECTIONS = { unit: "Unit", flow: "Main column", date_order: "Dates", stamps: "A row's time", values: "Rows hold", decimal: "Decimals" };

const channelName = ({ name, is_circuit }) => (is_circuit ? label(name) : (FLOWS[name] ?? name));

function howItWasRead(file) {
  const described = (entries, word) => Object.entries(entries).map(([name, meaning]) => [word(name), meaning]);
  return table(`How ${file.name} was read`, [`In ${file.name}`, "Read as"], [
    ["Format", file.format],
    ...described(file.columns, (name) => `Column “${name}”`),
    ...described(file.read_as, label),
    ...described(file.ignored, (name) => `Left out: “${name}”`),
  ]);
}

function report({ channels, files, notes, first_day, last_day }) {
  const [main] = channels;
  const cells = (channel) => [
    channelName(channel),
    quantity(channel.kwh, "kWh"),
    `${number(channel.coverage, 1)}%${channel.gap_count ? `, ${count(channel.gap_count, "gap")}` : ""}`,
  ];
  return [
    h("h3", "Here is how it reads"),
    main && figure(quantity(main.kwh, "kWh"), `${channelName(main).toLowerCase()}, ${days(first_day, last_day)}`),
    table("What was found", ["Readings", "#Energy", "#Time covered"], channels.map(cells)),
    bullets(notes),
    disclosure("Columns, times and format", files.map(howItWasRead)),
  ];
}

export function meterImport(home, onImported) {
  async function preview(files, options) {
    const region = h("div.stack");
    const show = async (chosen) => {
      const reading = await home.api.upload("POST", "readings", files, { ...chosen, dry_run: true });
      const correct = async (changes) => {
        await show({ ...chosen, ...changes, column: changes.column?.split(";").filter((text) => text.trim()) });
        focusOn(region);
      };
      const keep = async () => {
        const stored = await home.api.upload("POST", "readings", files, withoutBlanks(chosen));
        fill(region);
        onImported(stored);
      };
      fill(region, report(reading), corrections(chosen, correct), form("Keep these readings", keep));
    };
    await show(options);
    return region;
  }
  return fileDrop({
    title: "Drop your meter file here",
    hint: "CSV, Excel, Green Button XML or NEM12, zipped or not",
    multiple: true,
    send: preview,
  });
}

function corrections(chosen, correct) {
  const choice = ([name, title]) => field(title, select({ name }, [["", "As the file says"], ...QUESTIONS[name][1]], chosen[name]));
  return disclosure(
    "Something looks wrong",
    form(
      "Read it again",
      correct,
      fields(
        Object.entries(CORRECTIONS).map(choice),
        field("Time zone of the file", { name: "file_timezone", value: chosen.file_timezone, placeholder: "The home's" }),
        field("Columns", { name: "column", value: [chosen.column].flat().join(";"), placeholder: "Mains=import; PV=solar" }),
      ),
    ),
  );
}
