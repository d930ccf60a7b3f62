import { FLOWS } from "../../components/column-sheet.js";
import { removal } from "../../components/dialog.js";
import { fileDrop, QUESTIONS } from "../../components/file-drop.js";
import { items, row } from "../../components/layout.js";
import { meterImport } from "../../components/meter-import.js";
import { rereadOffer } from "../../components/rezoning.js";
import { loaded, notice, toast } from "../../components/states.js";
import { h } from "../../dom.js";
import { count, day, days, quantity } from "../../format.js";
import { circuits } from "./circuits.js";
import { section } from "./section.js";

export function data(home) {
  const circuitList = loaded(home, (reload) => circuits(home, reload));
  const reload = () => Promise.all([list.reload(), circuitList.reload()]);
  const list = loaded(home, () => imports(home, reload));
  const onImported = ({ summary }) => {
    toast(summary);
    reload();
  };
  return [
    section(
      "Add readings",
      "Files may overlap: nothing is counted twice.",
      home.name === "demo"
        ? h("p.unknown", "The demo home takes no real readings. Add a home of your own from the menu of homes.")
        : meterImport(home, onImported),
    ),
    section("Imports", "Undoing one leaves the others as they were.", list),
    section("Circuits", "Name them, say what they are, merge or hide them. Later files follow.", circuitList),
    section(
      "Weather file",
      "Optional. It is used in place of weather from the internet.",
      loaded(home, (reload) => weatherFile(home, reload)),
    ),
  ];
}

async function imports(home, reload) {
  const { imports: all } = await home.api.get("imports");
  if (!all.length) return h("p.unknown", "Nothing has been imported yet.");
  const entry = ({ id, name, imported_at, first_day, last_day, flows, circuits, kwh, has_layout }) => {
    const held = [
      ...flows.map((flow) => (flow in kwh ? `${FLOWS[flow]}: ${quantity(kwh[flow], "kWh")}` : FLOWS[flow])),
      circuits.length > 0 && count(circuits.length, "circuit"),
    ];
    // Only the usual words of a file's name are kept, and what is left of it may say nothing.
    const file = /\p{L}{4}|\d{4}/u.test(name.replace(/\.\w+$/, "")) && name;
    const title = first_day ? days(first_day, last_day) : "Appliance thresholds";
    return {
      title,
      detail: [...held, `Added ${day(imported_at.slice(0, 10))}`, file].filter(Boolean).join(" · "),
      aside: row(
        has_layout &&
          h("a.button.small.quiet", { href: home.api.href(`imports/${id}/layout`), download: "" }, "Save its layout"),
        removal("Undo", `the import of ${title}`, "Its readings will be taken out of this home.", () =>
          home.api.delete(`imports/${id}`).then(reload),
        ),
      ),
    };
  };
  return [
    rereadOffer(home, all, reload),
    items(all.map(entry)),
    row(h("a.button.small", { href: home.api.href("readings.csv"), download: "" }, "Download all readings as CSV")),
  ];
}

async function weatherFile(home, reload) {
  const held = await home.api
    .get("weather/file")
    .catch((error) => (error.status === 404 ? null : Promise.reject(error)));
  if (held)
    return [
      notice("good", held.summary),
      row(
        removal("Remove", "the weather file", "Weather will come from your location again.", () =>
          home.api.delete("weather/file").then(reload),
        ),
      ),
    ];
  return fileDrop({
    title: "Drop a weather file here",
    hint: "EPW, or a CSV of hourly temperatures",
    questions: {
      ...QUESTIONS,
      date_order: [
        "How are dates written?",
        [
          ["month_first", "Month first"],
          ["day_first", "Day first"],
        ],
      ],
    },
    send: (files, answers) => home.api.upload("PUT", "weather/file", files, answers).then(reload),
  });
}
