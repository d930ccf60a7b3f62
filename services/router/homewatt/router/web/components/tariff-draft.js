// A tariff worked out from one bill's total or the meter file's costs: shown, then kept.

import { fill, h } from "../dom.js";
import { currencySign } from "../format.js";
import { action, field, fields, form, tick, valuesOf, withoutBlanks } from "./forms.js";
import { badge, disclosure, row } from "./layout.js";
import { bullets } from "./result.js";
import { working } from "./states.js";

const EXACTNESS = {
  close: ["Close fit", "good"],
  approximate: ["Approximate", "plain"],
  rough: ["Rough", "warn"],
  as_typed: ["As typed", "good"],
};

const amount = (name, more) => ({ name, type: "number", inputmode: "decimal", min: 0, ...more });
const fixedCharge = (home) =>
  field(
    `Monthly fixed charge (${currencySign(home.currency)})`,
    amount("fixed_per_month", { placeholder: "If you know it" }),
  );

/** What would be stored, and the button that stores it. `known()` is asked again at that press. */
async function drafted(home, known, onSaved, ...more) {
  const draft = await home.api.get("tariff/draft", known());
  const moveDay =
    draft.billing_day && tick(`Start my bills on day ${draft.billing_day} of the month`, { checked: true });
  const keep = async () => {
    const moves = Boolean(moveDay?.querySelector("input").checked);
    const kept = await home.api.put("tariff/draft", { ...withoutBlanks(known()), moves_billing_day: moves });
    if (moves) await home.api.put("", { billing_day: draft.billing_day });
    onSaved(kept);
  };
  return h(
    "div.stack",
    h("p.prose", badge(...EXACTNESS[draft.exactness]), " ", draft.summary),
    bullets(draft.notes),
    disclosure("Every price", h("p", draft.details)),
    more,
    moveDay,
    row(action("button.primary", "Keep these prices", keep)),
  );
}

/** A draft is for the figures that it was worked out from, so it goes when one of them changes. */
function asking(home, onSaved, given, ...content) {
  const asked = form(
    "Work out my prices",
    (values) => drafted(home, () => ({ ...values, ...given() }), onSaved),
    content,
  );
  asked.addEventListener("input", ({ target }) => target.closest(".outcome") || fill(asked.querySelector(".outcome")));
  return asked;
}

export const fromBill = (home, onSaved, options) =>
  asking(
    home,
    onSaved,
    options,
    h("p.muted", "This gives one average price, so costs will be rough."),
    fields(
      field(
        `The bill's total (${currencySign(home.currency)})`,
        amount("bill_total", { required: true }),
        "Electricity alone, with no past balance.",
      ),
      field("First day", { name: "from", type: "date", required: true }),
      field("Last day", { name: "to", type: "date", required: true }),
      field("Its kWh", amount("bill_kwh", { min: 1, placeholder: "From my readings" })),
      fixedCharge(home),
    ),
  );

export const fromCosts = (home, onSaved, options) =>
  asking(
    home,
    onSaved,
    () => ({ from_costs: true, ...options() }),
    h("p.muted", "If your meter file has a cost beside each reading, Homewatt can work out the prices behind them."),
    fields(fixedCharge(home)),
  );

/** For a home with no tariff. It stays hidden unless the readings came with costs that make one. */
export function costsOffer(home, onSaved) {
  const offer = h("div.question.stack", { hidden: true });
  const show = async () => {
    if (!(await home.api.get("tariff/draft/sources")).has_costs) return;
    const [title, fixed] = [h("h3", "Your meter file has its own costs"), fields(fixedCharge(home))];
    fill(offer, title, working("Working out the prices")).hidden = false;
    fill(offer, title, await drafted(home, () => ({ from_costs: true, ...valuesOf(fixed) }), onSaved, fixed));
  };
  show().catch((error) => fill(offer, h("p.muted", error.message)));
  return offer;
}
