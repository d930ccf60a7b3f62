// Finding published plans by postcode or utility name: to use one, or to compare with them all.

import { fill, focusOn, h, outsideLink } from "../dom.js";
import { count, currencySign, day } from "../format.js";
import { action, field, fields, form, select, tick, withoutBlanks } from "./forms.js";
import { badge, disclosure, items, row } from "./layout.js";
import { bullets } from "./result.js";
import { failure, notice, working } from "./states.js";
import { MONTHS, priceBox } from "./tariff-form.js";

const PROMPTS = {
  USD: ["ZIP code or utility", "Such as 94610, or PG&E."],
  GBP: ["Postcode", "Such as SW1A 1AA. Octopus Energy is the one supplier covered."],
  AUD: ["Postcode and retailer", "Such as 2000 AGL, or just the postcode."],
};
const EXPORT_TERMS = [
  ["", "As now, or as is usual for the plan"],
  ["net_value", "At the retail price, settled once a year (California's NEM 1 and 2)"],
  ["net_metering", "kWh for kWh (net metering)"],
  ["net_billing", "At an export price"],
];

export const hasCatalogue = (home) => Object.hasOwn(PROMPTS, home.currency);

/** With `toCompare`, a utility's plans are kept for comparison. `options()` go with a chosen plan. */
export function planSearch(home, onSaved, { toCompare = false, options = () => ({}) } = {}) {
  const [title, example] = PROMPTS[home.currency];
  const results = h("div.stack");

  async function look(query) {
    fill(results, working("Asking the catalogue"));
    const found = await home.api.get("tariff/catalogue", query).catch((error) => error);
    if (found instanceof Error) return void fill(results, failure(found));
    const summary = h("p", found.utilities.length > 1 ? "Which is yours?" : found.summary);
    const plans = toCompare ? comparing(home, found, onSaved) : choosing(home, found, onSaved, options);
    fill(results, summary, found.utility ? plans : utilities(found), h("div.small.muted", bullets(found.notes)));
    focusOn(summary, { preventScroll: true });
  }

  function utilities(found) {
    const entry = ({ id, name, place, has_plans }) => ({
      title: name,
      detail: has_plans ? place : `${place}. None of its plans is in the catalogue.`,
      aside:
        has_plans &&
        action("button.small", "Show plans", () => look({ utility: id }), {
          "aria-label": `Show plans of ${name}, ${place}`,
        }),
    });
    const several = toCompare && found.has_rivals && found.utilities.length > 1;
    return [several && everyRetailer(home, found.utilities, onSaved), items(found.utilities.map(entry))];
  }

  const query = field(
    title,
    { name: "q", type: "search", required: true, maxlength: 200 },
    `${example} Homewatt downloads the public catalogue when you search.`,
  );
  return h("div.stack", form("Find plans", look, query), results);
}

function choosing(home, found, onSaved, options) {
  const usable = found.plans.filter((plan) => !plan.refusal);
  const details = h("div", { "aria-live": "polite" });
  const option = (plan) =>
    tick(planLabel(plan), {
      type: "radio",
      name: "plan",
      value: plan.id,
      required: true,
      onchange: () => fill(details, about(plan)),
    });
  const save = async (values) =>
    void onSaved(await home.api.put("tariff/plan", { ...withoutBlanks(values), ...options() }));
  const list = h("fieldset", h("legend", "The plan named on your bill"), h("div.stack", usable.map(option)));
  return [
    usable.length > 0 && form("Use this plan", save, list, details, exportFields(home, found)),
    unreadable(found),
  ];
}

const planLabel = ({ name, prices, as_of, catalogue, area, conditions, warnings }) => [
  name,
  conditions.length > 0 && [" ", badge("Not for every home")],
  h(
    "small",
    `${prices}. ${area && !name.includes(area) ? `${area}. ` : ""}From ${catalogue}${as_of ? `, ${day(as_of)}` : ""}.`,
  ),
  warnings.map((warning) => h("small", h("strong", warning))),
];

function about({ conditions, notes, source }) {
  const address = /https?:\S+/.exec(source)?.[0];
  return [
    conditions.length > 0 && notice("warn", conditions.join(" ")),
    disclosure(
      "What is assumed or not billed",
      bullets(notes),
      h("p.small", address ? outsideLink(address, "The utility's own rate sheet") : source),
    ),
  ];
}

function exportFields(home, { has_exports, export_plans }) {
  if (!has_exports || home.currency === "AUD") return null; // an Australian plan has its own feed-in price
  if (export_plans.length > 0) {
    const products = export_plans.map(({ id, name, prices }) => [id, `${name}: ${prices}`]);
    return field("Your export tariff", select({ name: "export_plan" }, [["", "None of these"], ...products]));
  }
  return fields(
    field("How your exports are credited", select({ name: "metering" }, EXPORT_TERMS)),
    field(
      `Export price, if any (${currencySign(home.currency)} a kWh)`,
      priceBox("export_price", home.currency, { min: 0 }),
    ),
    field("Your true-up month, if any", select({ name: "true_up_month" }, [["", "Not sure"], ...MONTHS])),
  );
}

function unreadable({ plans }) {
  const refused = plans.filter((plan) => plan.refusal).map(({ name, refusal }) => `${name}: ${refusal}`);
  return refused.length > 0 && disclosure(`${count(refused.length, "plan")} cannot be used`, bullets(refused));
}

function comparing(home, found, onSaved) {
  const usable = found.plans.filter((plan) => !plan.refusal);
  const save = async () => void onSaved(await home.api.post("tariff/suppliers", { utility: found.utility.id }));
  const list = disclosure(
    "Its plans",
    h(
      "div.stack",
      usable.map((plan) => h("div", planLabel(plan))),
    ),
  );
  return [usable.length > 0 && form("Compare these plans", save, list), unreadable(found)];
}

/** One at a time, since each retailer's list is a long download. */
function everyRetailer(home, retailers, onSaved) {
  const progress = h("div");
  const addAll = async () => {
    const missed = [];
    for (const [done, { id, name }] of retailers.entries()) {
      fill(progress, working(`${name} (${done + 1} of ${retailers.length})`));
      await home.api
        .post("tariff/suppliers", { utility: id })
        .catch((error) => error.code !== "NO_PLANS" && missed.push(name));
      if (!progress.isConnected) return;
    }
    if (!missed.length) return onSaved();
    const goOn = action("button.small", "Compare the rest", async () => onSaved());
    fill(progress, notice("warn", h("p", `These could not be downloaded: ${missed.join(", ")}.`), goOn));
  };
  return [row(action("button", `Compare all ${retailers.length} retailers`, addAll)), progress];
}
