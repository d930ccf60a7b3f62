import { api, go } from "../../api.js";
import { deleteReleasing } from "../../components/device-release.js";
import { removal } from "../../components/dialog.js";
import { action, choices, field, fields, form, select } from "../../components/forms.js";
import { disclosure, items, row, segmented } from "../../components/layout.js";
import { rereadOffer } from "../../components/rezoning.js";
import { loaded, toast } from "../../components/states.js";
import { zoneField } from "../../components/zone-field.js";
import { fill, focusOn, h } from "../../dom.js";
import { homeTitle } from "../../format.js";
import { applyTheme, remember } from "../../preferences.js";
import { section } from "./section.js";

const LEVELS = [
  ["beginner", "Simply, with terms explained"],
  ["intermediate", "Plainly"],
  ["expert", "In technical detail"],
];
const PRIORITIES = [
  ["cost", "Cost"],
  ["environment", "The environment"],
  ["comfort", "Comfort"],
  ["convenience", "Convenience"],
];
const CONSTRAINTS = [
  ["renter", "I rent"],
  ["no_budget", "No budget for purchases"],
  ["fixed_schedule", "My routine is fixed"],
  ["fixed_comfort", "Leave the temperature alone"],
];
const THEMES = [
  ["auto", "Automatic"],
  ["light", "Light"],
  ["dark", "Dark"],
];

export function household(home) {
  const rezoning = loaded(home, async (reload) => rereadOffer(home, (await home.api.get("imports")).imports, reload));
  const location = h("div.stack");
  // Only what was saved is drawn again, so that edits in the other forms stay.
  const save = async (changes) => {
    const saved = await home.api.put("", changes);
    toast("Saved.");
    if ("location" in changes) focusOn(fill(location, place(saved.location, save)));
    if ("timezone" in changes) await rezoning.reload();
  };
  fill(location, place(home.location, save));
  const chooseTheme = (theme) => {
    remember("theme", theme);
    applyTheme(theme);
  };
  const remove = () => deleteReleasing(home, "", "Delete", () => go("#"));
  return [
    section("Basics", "How your days and bills are counted.", basics(home, save), rezoning),
    section("Profile", "It shapes how replies are worded, and which advice you get.", profile(home.profile, save)),
    section("Location", "For weather and solar estimates. Searches and coordinates go to Open-Meteo.", location),
    section(
      "Appearance",
      "For this browser.",
      segmented("Theme", THEMES, document.documentElement.dataset.theme, chooseTheme),
    ),
    section(
      "Your data",
      "Take everything with you, or delete it for good.",
      row(
        h("a.button.small", { href: home.api.href("export"), download: "" }, "Download everything"),
        removal(
          "Delete",
          "this home",
          `The readings, documents, devices, conversations and sign-ins of “${homeTitle(home)}” will be gone for good.`,
          remove,
          "Delete this home",
        ),
      ),
    ),
  ];
}

const basics = (home, save) =>
  form(
    "Save basics",
    save,
    fields(
      zoneField(home.timezone),
      field(
        "A bill starts on day",
        { name: "billing_day", type: "number", min: 1, max: 31, step: 1, required: true, value: home.billing_day },
        "Of each month.",
      ),
      field(
        "Currency",
        select(
          { name: "currency" },
          [...new Set([home.currency, ...Intl.supportedValuesOf("currency")])].sort().map((code) => [code, code]),
          home.currency,
        ),
      ),
      field(
        "Temperatures",
        select(
          { name: "temperature_unit" },
          [
            ["F", "Fahrenheit"],
            ["C", "Celsius"],
          ],
          home.temperature_unit,
        ),
      ),
    ),
  );

const profile = (current, save) =>
  form(
    "Save profile",
    (values) => save({ profile: values }),
    field("Explain things", select({ name: "level" }, LEVELS, current.level)),
    choices("What matters most", { name: "priorities" }, PRIORITIES, current.priorities),
    choices("What to allow for", { name: "constraints" }, CONSTRAINTS, current.constraints),
  );

function place(current, save) {
  const coordinates = ({ latitude, longitude }) => `${latitude.toFixed(2)}, ${longitude.toFixed(2)}`;
  const entry = ({ name, latitude, longitude }) => ({
    title: name,
    detail: coordinates({ latitude, longitude }),
    aside: action("button.small", "Use this", () => save({ location: { name, latitude, longitude } }), {
      "aria-label": `Use ${name}`,
    }),
  });
  const search = async (query) => {
    const { places, summary } = await api.get("places", query);
    return places.length ? items(places.map(entry)) : h("p.unknown", summary);
  };
  const degrees = (title, name, most) => field(title, { name, type: "number", min: -most, max: most, required: true });
  return [
    current &&
      items([
        {
          title: current.name || "Your home",
          detail: coordinates(current),
          aside: action("button.small.quiet", "Remove", () => save({ location: null })),
        },
      ]),
    form("Search", search, field("Town or postcode", { name: "q", required: true })),
    disclosure(
      "Enter coordinates instead",
      form(
        "Save location",
        (location) => save({ location }),
        fields(degrees("Latitude", "latitude", 90), degrees("Longitude", "longitude", 180)),
      ),
    ),
  ];
}
