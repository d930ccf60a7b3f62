// The home's tariff beside the plans that it can buy.

import { go } from "../../api.js";
import { askFor, openDialog, removal } from "../../components/dialog.js";
import { action, field, form, select } from "../../components/forms.js";
import { badge, card, disclosure, figure, items, row, table } from "../../components/layout.js";
import { hasCatalogue, planSearch } from "../../components/plan-search.js";
import { bullets } from "../../components/result.js";
import { loaded, notice, toast } from "../../components/states.js";
import { tariffPicker } from "../../components/tariff-picker.js";
import { h } from "../../dom.js";
import { count, day, money, today, wholeMoney } from "../../format.js";

const MOST_ROWS = 10;

export const comparison = (home) =>
  card(
    "Would another tariff cost less?",
    loaded(home, (reload) => content(home, reload)),
  );

async function content(home, reload) {
  const [compared, { suppliers, areas, area }] = await Promise.all([
    home.api.get("tariff/comparison"),
    home.api.get("tariff/suppliers"),
  ]);
  const searchHere = compared.alone && !suppliers.length && hasCatalogue(home);
  const thenReload = (close) => () => {
    close();
    reload();
  };
  const inDialog = (title, build) =>
    h("button.small", { onclick: () => openDialog(title, (close) => build(thenReload(close))) }, title);
  return [
    compared.alone ? h("p.prose", compared.summary) : ranking(home, compared, reload),
    areas.length > 1 && areaChoice(home, areas, area, reload),
    searchHere && planSearch(home, reload, { toCompare: true }),
    leftOut(home, compared.left_out, reload),
    row(
      !searchHere &&
        hasCatalogue(home) &&
        inDialog("Find plans to compare", (done) => planSearch(home, done, { toCompare: true })),
      inDialog("Add a tariff to compare", (done) => tariffPicker(home, done, { asCandidate: true, withSearch: false })),
      suppliers.length > 0 && upkeep(home, suppliers, reload),
    ),
  ];
}

function ranking(home, compared, reload) {
  const cash = (amount) => money(amount, home.currency);
  const difference = (saving) =>
    saving
      ? h(saving > 0 ? "span.gain" : "span.muted", `${cash(Math.abs(saving))} ${saving > 0 ? "less" : "more"}`)
      : "";
  const cells = (each) => [
    title(home, each, reload),
    [cash(each.cost), h("small", difference(each.saving))],
    [cash(each.cost_if_moved), h("small", difference(each.saving_if_moved))],
  ];
  const listed = (name, tariffs) =>
    table(name, ["Tariff", "#As you live now", "#With loads moved"], tariffs.map(cells));
  const shown = compared.tariffs.filter(({ origin }, place) => place < MOST_ROWS || origin === "current");
  const dearer = compared.tariffs.filter((each) => !shown.includes(each));
  const [best] = compared.tariffs;
  const verdict = compared.cautions.reduce((text, caution) => text.replace(caution, ""), compared.summary);
  const notes = [
    ...compared.notes,
    ...shown.flatMap(({ name, origin, notes }) =>
      origin === "current" ? [] : notes.map((note) => `${name}: ${note}`),
    ),
  ];
  return [
    compared.cautions.length > 0 &&
      notice(
        "warn",
        compared.cautions.map((caution) => h("p", caution)),
      ),
    best.saving > 0
      ? figure(
          `${wholeMoney(best.saving, home.currency)} less`,
          `over ${Math.round(compared.days)} days on ${best.origin === "example" ? "the example " : ""}${best.name}`,
        )
      : h("p.prose", verdict),
    listed("Tariffs compared", shown),
    dearer.length > 0 && disclosure(`${count(dearer.length, "dearer plan")}`, listed("Dearer plans", dearer)),
    disclosure("Assumptions and notes", bullets([...new Set(notes)])),
  ];
}

function title(home, { id, name, utility, origin, as_of, estimated_percent }, reload) {
  const small = (text, onclick) => action("button.small.quiet", text, onclick, { "aria-label": `${text}: ${name}` });
  const actions = {
    current: [],
    example: [],
    plan: small("I can't get this", () =>
      home.api.put("tariff/eligibility", { plan: id, eligible: false }).then(reload),
    ),
    candidate: removeCandidate(home, id, name, reload),
  };
  const switchTo = h(
    "button.small",
    { "aria-label": `Switch to this: ${name}`, onclick: () => askToSwitch(home, id, name) },
    "Switch to this",
  );
  return [
    name,
    origin === "current" && [" ", badge("Yours", "good")],
    origin === "example" && [" ", badge("Example")],
    estimated_percent > 50 && [" ", badge("Estimated prices", "warn")],
    h("small", [utility, as_of && `prices of ${day(as_of)}`].filter(Boolean).join(", ")),
    origin !== "current" && row(switchTo, actions[origin]),
  ];
}

const removeCandidate = (home, id, name, reload) =>
  removal("Remove", name, "It will no longer be compared.", () =>
    home.api.delete(`tariff/candidates/${encodeURIComponent(id)}`).then(reload),
  );

function askToSwitch(home, plan, name) {
  const save = async ({ effective_from }) => {
    await home.api.put("tariff/plan", { plan, effective_from });
    toast(`Your tariff is ${name} from ${day(effective_from)}.`);
    go();
  };
  askFor(
    `Switch to ${name}`,
    "Switch",
    save,
    h("p", "This changes the tariff in Homewatt only. To change your plan, ask your utility."),
    field(
      "Starts on",
      { name: "effective_from", type: "date", value: today(home), required: true },
      "Earlier days keep the tariff that they had.",
    ),
  );
}

function areaChoice(home, areas, current, reload) {
  const list = select(
    { name: "area", required: true },
    [["", "Choose"], ...areas.map((area) => [area, area])],
    current,
  );
  const choice = form(
    "Compare its plans",
    (values) => home.api.patch("tariff/suppliers", values).then(reload),
    field("Your area or network", list, "Plans differ by it. Your bill names it."),
  );
  return current ? disclosure(`Your area is ${current}`, choice) : choice;
}

function leftOut(home, plans, reload) {
  const include = (plan) => home.api.put("tariff/eligibility", { plan, eligible: true }).then(reload);
  const remedies = (id, name) => ({
    include: action("button.small", "I can get this", () => include(id), { "aria-label": `I can get this: ${name}` }),
    switch: h("button.small", { onclick: () => askToSwitch(home, id, name) }, "Use these prices"),
  });
  const entry = ({ id, name, origin, reason, remedy }) => ({
    title: name,
    detail: reason,
    aside: origin === "candidate" ? removeCandidate(home, id, name, reload) : remedies(id, name)[remedy],
  });
  return plans.length > 0 && disclosure(`${count(plans.length, "plan")} left out`, items(plans.map(entry)));
}

function upkeep(home, suppliers, reload) {
  const update = async () => {
    const notes = new Set();
    for (const { id } of suppliers)
      for (const note of (await home.api.post("tariff/suppliers", { utility: id })).notes) notes.add(note);
    await reload();
    toast(["The plans were looked up again.", ...notes].join(" "));
  };
  const forget = () => home.api.delete("tariff/suppliers").then(reload);
  return [
    action("button.small", "Check for new prices", update),
    removal(
      "Remove",
      "these plans",
      "They will no longer be compared. Your own tariff stays.",
      forget,
      "Remove these plans",
    ),
  ];
}
