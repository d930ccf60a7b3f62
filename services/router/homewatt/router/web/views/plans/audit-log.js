import { action } from "../../components/forms.js";
import { card } from "../../components/layout.js";
import { empty, loaded } from "../../components/states.js";
import { fill, h } from "../../dom.js";
import { label, moment, who } from "../../format.js";

const toneOf = (type) =>
  /failed|missed/.test(type)
    ? "bad"
    : /approved|done|granted/.test(type)
      ? "good"
      : /stale|flagged/.test(type)
        ? "warn"
        : "plain";

export function auditLog(home) {
  const entry = ({ at, type, actor, detail, proposal_id: id }) =>
    h(
      `li.${toneOf(type)}`,
      h("time.small.muted", { datetime: at }, moment(at, home)),
      h(
        "div",
        h(
          "p.item-title",
          id ? h("a", { href: home.link(`plans/proposals/${id}`) }, label(type)) : label(type),
          h("span.small.muted", ` by ${who(actor)}`),
        ),
        h("p.muted", detail),
      ),
    );
  const content = loaded(home, async () => {
    const [list, more] = [h("ol.events"), h("div.row")];
    const page = async (cursor) => {
      const { events, next } = await home.api.get("audit", { limit: 50, cursor });
      list.append(...events.map(entry));
      fill(more, next && action("button.small", "Show earlier", () => page(next)));
    };
    await page();
    return list.children.length
      ? [list, more]
      : empty(
          "document",
          "Nothing has happened yet",
          "Every proposal, decision and change to a device will be listed here, with who made it.",
        );
  });
  return card(null, content);
}
