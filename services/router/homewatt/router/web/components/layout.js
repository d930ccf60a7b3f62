import { h } from "../dom.js";

export const pageHead = (title, lead, ...aside) =>
  h("header.page-head", h("div", h("h1", title), lead && h("p.muted", lead)), aside);

export const card = (title, ...content) => h("section.card", title && h("h2", title), content);

export const row = (...content) => h("div.row", content);

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

export const disclosure = (title, ...content) => h("details", h("summary", title), h("div.stack", content));

/** A view of several parts, each at an address of its own. `parts` maps a name to [title, render]. */
export function tabbed(home, view, title, parts, [chosen, ...rest], ...more) {
  const current = Object.hasOwn(parts, chosen) ? chosen : Object.keys(parts)[0];
  const links = Object.entries(parts).map(([name, [text]]) =>
    h("a", { href: home.link(`${view}/${name}`), "aria-current": name === current && "page" }, text),
  );
  const tabs = h("nav.tabs", { "aria-label": title }, links);
  requestAnimationFrame(() =>
    tabs.querySelector("[aria-current]").scrollIntoView({ block: "nearest", inline: "center" }),
  );
  return [pageHead(title), tabs, parts[current][1](home, rest, ...more)];
}

/** The first cell of a row heads it. A heading that starts with # is of a column of figures. */
export function table(title, headings, rows, total) {
  const align = (column) => ({ class: headings[column].startsWith("#") && "figures" });
  const line = (cells) =>
    h(
      "tr",
      cells.map((cell, i) => h(i ? "td" : "th", i ? align(i) : { scope: "row" }, cell)),
    );
  return h(
    "div.table",
    { role: "region", "aria-label": title, tabindex: 0 },
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          headings.map((text, i) => h("th", { scope: "col", ...align(i) }, text.replace(/^#/, ""))),
        ),
      ),
      h("tbody", rows.map(line)),
      total && h("tfoot", line(total)),
    ),
  );
}

/** Things in a list, each with a line of detail and what can be done to it. */
export const items = (entries) =>
  h(
    "ul.items",
    entries.map(({ title, detail, aside }) =>
      h(
        "li",
        h("div", h("div.item-title", title), detail && h("div.small.muted", detail)),
        aside && h("div.item-aside", aside),
      ),
    ),
  );

export const figure = (value, caption) => h("p.figure", h("strong", value), caption && h("span", " ", caption));

export const stats = (pairs) =>
  h(
    "dl.stats",
    pairs.filter(Boolean).map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );

/** One of a few choices, as a row of radio buttons. */
export function segmented(title, choices, current, onChoose) {
  const option = ([value, text]) =>
    h(
      "label",
      h("input.unseen", { type: "radio", name: title, checked: value === current, onchange: () => onChoose(value) }),
      text,
    );
  return h("div.segmented", { role: "radiogroup", "aria-label": title }, choices.map(option));
}
