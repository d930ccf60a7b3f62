import { h } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  overview: "M4 11l8-7 8 7v9H4zM10 20v-6h4v6",
  chat: "M4 5h16v11h-9l-4 4v-4H4zM8 9h8M8 12.5h5",
  bills: "M6 3h12v18l-3-2-3 2-3-2-3 2zM9.5 8h5M9.5 12h5",
  plans: `${ring(12, 12, 8.5)}M12 7v5l3.5 2`,
  settings: `M4 7h9M19 7h1M4 17h1M11 17h9${ring(16, 7, 2.5)}${ring(8, 17, 2.5)}`,
  upload: "M12 15V4M7 9l5-5 5 5M4 15v5h16v-5",
  send: "M12 19V5M6 11l6-6 6 6",
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 12.5l4.5 4.5L19 7.5",
  alert: "M12 4l9 16H3zM12 10v4.5M12 17.3v.2",
  document: "M6 3h8l4 4v14H6zM9.5 12h5M9.5 16h5",
  sun: `${ring(12, 12, 4)}M12 3v2M12 19v2M3 12h2M19 12h2M5.6 5.6L7 7M17 17l1.4 1.4M5.6 18.4L7 17M17 7l1.4-1.4`,
  thermometer: "M10 14V5a2 2 0 0 1 4 0v9a4 4 0 1 1-4 0zM12 11v6",
  drop: "M12 3.5c3 4 6 7 6 11a6 6 0 0 1-12 0c0-4 3-7 6-11z",
  car: "M3 16v-4l3-6h12l3 6v4zM3 12h18M6.5 16v2.5M17.5 16v2.5",
  waves: "M3 9q2.25-3 4.5 0T12 9t4.5 0T21 9M3 15q2.25-3 4.5 0t4.5 0 4.5 0 4.5 0",
  battery: "M3 7h15v10H3zM21 10.5v3M7 10.5v3M10.5 10.5v3",
  appliance: `M5 3h14v18H5zM8 6.5h2${ring(12, 14, 3.5)}`,
  plug: "M9 3v5M15 3v5M6 8h12v3a6 6 0 0 1-12 0zM12 17v4",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.classList.add("icon");
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}

export const brand = () =>
  h("a.brand", { href: "./" }, h("img", { src: new URL("icon.svg", import.meta.url), alt: "" }), h("span", "Homewatt"));
