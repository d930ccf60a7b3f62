import { h } from "../dom.js";
import { wholeMoney } from "../format.js";

/** Ways to save, with what each is worth in a year. Hours in brackets go on a line of their own. */
export function savingList(advice, currency) {
  const entry = ({ title, yearly_saving, needs_purchase }) => {
    const [, what, when] = /^(.*?)(?: \(([^()]*)\))?$/s.exec(title);
    const detail = when ?? (needs_purchase && "Needs a purchase");
    return h("li", h("span", what, detail && h("small", detail)), h("strong", wholeMoney(yearly_saving, currency)));
  };
  return h("ol.savings", advice.map(entry));
}
