// Figures and dates, worded as the server words them.

const LOCALE = "en-US";
const DAY_MS = 86_400_000;

export function number(value, digits) {
  const size = Math.abs(value);
  return value.toLocaleString(LOCALE, { maximumFractionDigits: digits ?? (size >= 10 ? 1 : size >= 0.1 ? 2 : 3) });
}

const inCurrency = (value, currency, digits) =>
  value
    .toLocaleString(LOCALE, {
      style: "currency",
      currency,
      currencyDisplay: "narrowSymbol",
      signDisplay: "negative",
      ...digits,
    })
    .replace("-", "−");

export const money = (value, currency) => inCurrency(value, currency);
export const wholeMoney = (value, currency) => inCurrency(value, currency, { maximumFractionDigits: 0 });
export const price = (value, currency) => inCurrency(value, currency, { maximumFractionDigits: 5 });
export const currencySign = (currency) => wholeMoney(0, currency).replace(/[\d\s]/g, "");

/** The currency of a unit such as USD or USD/kWh. */
export const currencyOf = (unit) => /^(?!RPM)([A-Z]{3})(\/|$)/.exec(unit)?.[1];

export function quantity(value, unit = "") {
  if (value === null || value === undefined) return "No data";
  if (typeof value !== "number") return `${value} ${unit}`.trim();
  const currency = currencyOf(unit);
  if (currency) return unit === currency ? money(value, currency) : price(value, currency) + unit.slice(3);
  if (unit === "%") return `${number(value, 1)}%`;
  return `${number(value)} ${/^[CF]$/.test(unit) ? "°" : ""}${unit}`.trim();
}

export const count = (n, noun) => `${number(n, 0)} ${noun}${n === 1 ? "" : "s"}`;

export function label(name) {
  const words = String(name)
    .replaceAll("_", " ")
    .replace(/\b(hvac|ev)\b/g, (word) => word.toUpperCase());
  return words.replace(/\bkwh\b/, "kWh").replace(/^(?!kW)./, (letter) => letter.toUpperCase());
}

// Calendar days are text such as 2026-07-04, already in the home's zone.
export const day = (iso, parts = { year: "numeric" }) =>
  new Date(iso).toLocaleDateString(LOCALE, { timeZone: "UTC", month: "short", day: "numeric", ...parts });

export function days(first, last) {
  if (!first) return "No days";
  if (first === last) return day(first);
  return `${first.slice(0, 4) === last.slice(0, 4) ? day(first, {}) : day(first)} to ${day(last)}`;
}

export const addDays = (iso, n) => new Date(Date.parse(iso) + n * DAY_MS).toISOString().slice(0, 10);
export const daysBetween = (first, last) => Math.round((Date.parse(last) - Date.parse(first)) / DAY_MS);

export const now = (home) => (home.clock ? new Date(home.clock) : new Date());
export const today = (home) => now(home).toLocaleDateString("sv", { timeZone: home.timezone });

export const moment = (instant, home) =>
  new Date(instant).toLocaleString(LOCALE, {
    timeZone: home.timezone,
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
  });

export const temperature = (celsius, home) => (home.temperature_unit === "F" ? celsius * 1.8 + 32 : celsius);

/** Who did something. A token with no name is known by the end of its id. */
export const who = (actor) =>
  actor
    .replace(/^token \w+(\w{4})$/, "unnamed token $1")
    .replace(/^homewatt$/, "Homewatt")
    .replace(/^command line$/, "the command line");

export const homeTitle = ({ name, title }) =>
  title ?? (name === "default" ? "My home" : name === "demo" ? "Demo home" : name);
