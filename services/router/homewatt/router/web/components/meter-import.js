// Dropping in meter files. They are tried first, and stored once their reading has been seen.

import { fill, focusOn, h } from "../dom.js";
import { count, days, label, number, quantity } from "../format.js";
import { columnSheet, FLOWS, ROLES } from "./column-sheet.js";
import { fileDrop, QUESTIONS, questionForm } from "./file-drop.js";
import { action, choices, field, fields, form, select, tick, withoutBlanks } from "./forms.js";
import { disclosure, figure, table } from "./layout.js";
import { bullets } from "./result.js";
import { notice, withoutOptions } from "./states.js";

const CONVENTIONS = {
  date_order: "Dates",
  stamps: "A row's time",
  decimal: "Decimals",
  offsets: "Zones in its times",
  repeated: "Rows that share a time",
};
const METER_QUESTIONS = {
  ...QUESTIONS,
  meter: ["Are these different meters or phases of this home?", [["all", "Yes, add them up"]]],
};

const channelName = ({ name, is_circuit }) => (is_circuit ? label(name) : (FLOWS[name] ?? name));

function books(file) {
  const readAs = (column) =>
    (file.columns[column] ?? "ignore").replace(/^[\w-]+/, (role) => (role === "ignore" ? "Left out" : ROLES[role]));
  const cells = ({ column, in_file, stored, set_aside }) => [
    [column, h("small", readAs(column))],
    number(in_file, 3),
    number(stored, 3),
    Object.entries(set_aside).map(([why, figure]) => h("div", `${number(figure, 3)}: ${why}`)),
  ];
  return (
    file.books.length > 0 &&
    table(`The sums of ${file.name}`, ["Column", "#In the file", "#Kept", "Set aside"], file.books.map(cells))
  );
}

function howItWasRead(file) {
  const others = Object.entries(file.ignored).filter(([name]) => !file.books.some(({ column }) => column === name));
  return table(
    `How ${file.name} was read`,
    [`In ${file.name}`, "Read as"],
    [
      ["Format", file.format],
      ...Object.entries(file.read_as).map(([name, how]) => [label(name), how]),
      ...others.map(([name, why]) => [`Left out: “${name}”`, why]),
    ],
  );
}

function report({ channels, files, notes, first_day, last_day }) {
  const main =
    Object.keys(FLOWS)
      .map((flow) => channels.find(({ name, is_circuit }) => name === flow && !is_circuit))
      .find(Boolean) ?? channels[0];
  const warnings = files.flatMap((file) => file.warnings);
  const cells = (channel) => [
    channelName(channel),
    quantity(channel.kwh, "kWh"),
    `${number(channel.coverage, 1)}%${channel.gap_count ? `, ${count(channel.gap_count, "gap")}` : ""}`,
  ];
  return [
    h("h3", "Here is how it reads"),
    main && figure(quantity(main.kwh, "kWh"), `${channelName(main).toLowerCase()}, ${days(first_day, last_day)}`),
    warnings.length > 0 && notice("warn", h("p", h("strong", "Check this before you keep it.")), bullets(warnings)),
    table("What was found", ["Readings", "#Energy", "#Time covered"], channels.map(cells)),
    bullets(
      notes
        .filter((note) => !warnings.some((warning) => note.endsWith(warning)))
        .map(withoutOptions)
        .filter(Boolean),
    ),
    disclosure(
      "Where every number went",
      files.map((file) => [books(file), howItWasRead(file)]),
    ),
  ];
}

/** `needs` are what the server asks for; the other conventions can be changed too. */
function sheetForm(sheet, answer, { needs = [], can_confirm: canConfirm } = {}) {
  const { element, layout } = columnSheet(sheet, canConfirm);
  const asked = Object.keys(CONVENTIONS).filter((name) => needs.includes(name));
  const ask = (name) => choices(QUESTIONS[name][0], { type: "radio", name, required: true }, QUESTIONS[name][1]);
  const offer = ([name, title]) =>
    field(title, select({ name }, [["", "As the file says"], ...QUESTIONS[name][1]], sheet.layout[name]));
  const zones = ["UTC", ...Intl.supportedValuesOf("timeZone")].map((zone) => [zone, zone.replaceAll("_", " ")]);
  const zone = field(
    "Time zone of the file",
    select({ name: "file_timezone" }, [["", "The home's"], ...zones], sheet.layout.file_timezone),
  );
  const isZoneAsked = needs.includes("file_timezone");
  return form(
    "Read it this way",
    ({ confirm, ...conventions }) => answer({ ...layout(), ...conventions }, confirm?.length > 0),
    element,
    asked.map(ask),
    isZoneAsked && zone,
    canConfirm && tick("It is right as it is", { name: "confirm" }),
    disclosure(
      "Times and decimals",
      fields(
        Object.entries(CONVENTIONS)
          .filter(([name]) => !asked.includes(name))
          .map(offer),
        !isZoneAsked && zone,
      ),
    ),
  );
}

export function meterImport(home, onImported) {
  async function preview(files) {
    const region = h("div.stack");
    const layouts = new Map();
    let options = {};
    const send = (more) => {
      const layout = [...layouts.values()].map((each) => new File([JSON.stringify(each)], "layout.json"));
      return home.api.upload("POST", "readings", files, { ...options, layout, ...more });
    };
    const again = () => read().then(() => focusOn(region));
    const withOptions = (more) => {
      options = { ...options, ...withoutBlanks(more) };
      return again();
    };
    const withLayout = (layout, confirm) => {
      layouts.set(layout.file, layout);
      // The layout now says for its own file what was answered for all of them.
      if (files.length === 1) options = {};
      return withOptions({ confirm: confirm || options.confirm || null });
    };
    const keep = async () => {
      const stored = await send();
      fill(region);
      onImported(stored);
    };

    function review(reading) {
      const sheets = reading.files.map(({ sheet }) => sheet).filter(Boolean);
      const forms = sheets.map((sheet) => [sheets.length > 1 && h("h4", sheet.file), sheetForm(sheet, withLayout)]);
      return [
        report(reading),
        sheets.length > 0 && disclosure("Something looks wrong", forms),
        form("Keep these readings", keep),
      ];
    }

    function question(refusal) {
      const { sheet, needs } = refusal.body ?? {};
      if (!sheet && !needs?.length) throw refusal;
      if (!sheet) return questionForm(refusal, METER_QUESTIONS, withOptions);
      const table = sheetForm(sheet, withLayout, refusal.body);
      if (!needs) return [notice("bad", withoutOptions(refusal.message)), disclosure("It does hold readings", table)];
      const addUp =
        needs.includes("meter") &&
        h(
          "div.row",
          action("button.small", "They are all this home's: add them up", () => withOptions({ meter: "all" })),
        );
      return h(
        "div.question.stack",
        h("h3", `What does ${sheet.file} hold?`),
        bullets(sheet.doubts.map(withoutOptions)),
        addUp,
        table,
      );
    }

    const read = () =>
      send({ dry_run: true })
        .then(review, question)
        .then((shown) => fill(region, shown));
    return read();
  }
  return fileDrop({
    title: "Drop your meter file here",
    hint: "CSV, a spreadsheet, Green Button XML or NEM12, zipped or not",
    multiple: true,
    send: preview,
  });
}
