// Drawing with plotly, which is large, so it is fetched when the first chart needs it.

import { fill, h } from "../dom.js";
import { currencyOf, currencySign } from "../format.js";

const COLOURS = ["ink", "muted", "line", "surface", "sunken", "use", "sun", "blue", "clay", "plum", "grey"];
const drawn = new Map();
let library;

function plotly() {
  library ??= new Promise((resolve, reject) => {
    const onerror = () => {
      library = null;
      reject(new Error("plotly did not load"));
    };
    document.head.append(
      h("script", { src: new URL("../plotly.min.js", import.meta.url), onload: () => resolve(window.Plotly), onerror }),
    );
  });
  return library;
}

function palette() {
  const probe = document.body.appendChild(h("i"));
  const resolved = (name) => {
    probe.style.color = `var(--${name})`;
    return getComputedStyle(probe).color;
  };
  const colours = Object.fromEntries(COLOURS.map((name) => [name, resolved(name)]));
  probe.remove();
  return colours;
}

export const faded = (colour, alpha) => colour.replace("rgb(", "rgba(").replace(")", `, ${alpha})`);

/** plotly reads tags and entities in its labels, so a user's text is escaped for it. */
export const literal = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export const axis = (colours, more) => ({
  fixedrange: true,
  automargin: true,
  showgrid: false,
  zeroline: false,
  gridcolor: colours.line,
  zerolinecolor: colours.grey,
  ticklabelstandoff: 6,
  ...more,
});

export function valueAxis(colours, unit, more) {
  const currency = currencyOf(unit);
  const marks = currency ? { tickprefix: currencySign(currency) } : { ticksuffix: ` ${literal(unit)}` };
  return axis(colours, {
    showgrid: true,
    zeroline: true,
    nticks: 5,
    rangemode: "tozero",
    separatethousands: true,
    exponentformat: "none",
    ...marks,
    ...more,
  });
}

async function draw(element) {
  const Plotly = await plotly().catch(() => null);
  if (!Plotly) return fill(element, h("p.unknown", "The chart could not be loaded. Its figures are in the table."));
  if (!element.clientWidth) return;
  const colours = palette();
  const { data, layout } = drawn.get(element)(colours, element.clientWidth);
  const font = { family: getComputedStyle(element).fontFamily, size: 12, color: colours.muted };
  const common = {
    width: element.clientWidth,
    height: element.clientHeight,
    font,
    margin: { t: 8, r: 8, b: 8, l: 8 },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    showlegend: false,
    dragmode: false,
    hoverlabel: { bgcolor: colours.surface, bordercolor: colours.line, font: { ...font, color: colours.ink } },
  };
  await Plotly.react(element, data, { ...common, ...layout }, { displayModeBar: false });
  element.dataset.drawn = "";
}

// A chart is drawn when it first has a size, again when that changes, and freed once it has left.
const sizes = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    if (target.isConnected) draw(target);
    else {
      sizes.unobserve(target);
      drawn.delete(target);
      window.Plotly?.purge(target);
    }
  }
});
addEventListener("theme-changed", () => [...drawn.keys()].forEach(draw));

/** `describe(colours, width)` gives plotly's data and layout. */
export function plot(title, heightPx, describe) {
  const element = h("div.plot", { role: "img", "aria-label": title, style: { height: `${heightPx}px` } });
  drawn.set(element, describe);
  sizes.observe(element);
  return element;
}

/** Each entry is [name, colour's name, and "line" or "dashed" if it is not a patch]. */
export const legend = (entries) =>
  h(
    "ul.legend",
    { "aria-hidden": "true" },
    entries
      .filter(Boolean)
      .map(([name, colour, shape]) => h("li", h("i", { class: shape, style: { color: `var(--${colour})` } }), name)),
  );
