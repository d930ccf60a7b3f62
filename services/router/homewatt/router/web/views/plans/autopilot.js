// Autopilot: its state and reasons, the mandate that waits for approval, and what it saved.

import { chart } from "../../components/chart.js";
import { removal } from "../../components/dialog.js";
import { action } from "../../components/forms.js";
import { badge, card, disclosure, items, row, segmented, table } from "../../components/layout.js";
import { bullets, notes, result } from "../../components/result.js";
import { empty, loaded, notice } from "../../components/states.js";
import { h } from "../../dom.js";
import { addDays, day, moment, money, today } from "../../format.js";
import { backtestCard } from "./backtest.js";
import { describeMandate, steerable } from "./mandate.js";

const STATES = {
  on: ["On", "good"],
  watching: ["Watching only", "warn"],
  paused: ["Paused", "warn"],
  ended: ["Ended", "plain"],
};
const REFRESH_MS = 60_000;

export function autopilot(home) {
  const now = loaded(home, (reload) => state(home, reload));
  const timer = setInterval(
    () => (!now.isConnected ? clearInterval(timer) : now.querySelector("details[open], :focus") || now.reload()),
    REFRESH_MS,
  );
  return [now, backtestCard(home)];
}

async function state(home, reload) {
  const [view, { devices }] = await Promise.all([home.api.get("autopilot"), home.api.get("devices")]);
  const describe = (terms) => describeMandate(home, devices, terms, reload);
  const send = (route, body) => () => home.api.post(`autopilot/${route}`, body).then(reload);
  const waiting = view.proposed && proposed(view, describe, send);
  if (view.mandate)
    return [
      waiting,
      card("Autopilot", running(home, view, describe, send, reload)),
      card("What it saved", ledger(home)),
    ];
  const begin = devices.some(steerable)
    ? h("button.primary", { onclick: () => describe() }, "Set up autopilot")
    : h("a.button", { href: home.link("plans/devices") }, "Add a device first");
  const pitch =
    "Say once what you need and what is allowed. Homewatt then runs the car, battery and heating at the cheapest times, and plans again as the day turns out.";
  return waiting || card("Autopilot", empty("plans", "Autopilot is not set up", pitch, begin));
}

const proposed = ({ proposed: { id, lines, terms, notes: cautions }, mandate }, describe, send) =>
  card(
    mandate ? "Approve this in place of the present mandate?" : "Approve this mandate?",
    row(badge("HUMAN APPROVAL REQUIRED", "warn")),
    h("p.muted", "Within these bounds Homewatt will not ask again. Anything else still waits for you."),
    items(lines.map((title) => ({ title }))),
    bullets(cautions),
    row(
      action("button.primary", "Approve", send("approve", { id })),
      action("button", "Watch only", send("approve", { id, watch_only: true })),
      h("button", { onclick: () => describe(terms) }, "Edit"),
      action("button.quiet", "Reject", send("reject")),
    ),
  );

function running(home, view, describe, send, reload) {
  const { status, mandate, devices, risks, warnings, happenings, looked_at: lookedAt } = view;
  const intent = ({ name, doing, why, until }) => ({
    title: `${name} ${status === "on" ? "is" : "would be"} ${doing}`,
    detail: `${until ? `Until about ${moment(until, home)}. ` : ""}${why}`,
  });
  const isLive = status === "on" || status === "watching";
  return [
    row(badge(...STATES[status]), lookedAt && h("span.small.muted", `Last looked ${moment(lookedAt, home)}`)),
    [...risks.map(({ text }) => text), ...warnings].map((text) => notice("warn", h("p", text))),
    isLive ? items(devices.map(intent)) : h("p.muted", "Every device is left to itself."),
    row(
      (status === "paused" || status === "watching") &&
        action("button.primary", status === "paused" ? "Resume" : "Let it run the devices", send("resume")),
      isLive && action(status === "on" ? "button.primary" : "button", "Pause", send("pause")),
      (status === "on" || status === "paused") && action("button", "Watch only", send("watch")),
      h("button", { onclick: () => describe(mandate.terms) }, status === "ended" ? "Renew" : "Change"),
      removal("End", "the mandate", "Every device goes back to normal now. The record of savings is kept.", () =>
        home.api.delete("autopilot").then(reload),
      ),
    ),
    chart(view.chart),
    disclosure("What you allowed", bullets([...mandate.lines, ...mandate.notes])),
    happenings.length > 0 &&
      disclosure(
        status === "watching" ? "What it would have done" : "What it did",
        items(happenings.map(({ at, text }) => ({ title: moment(at, home), detail: text }))),
      ),
    notes(view),
  ];
}

function ledger(home) {
  let length = 7;
  const shown = loaded(home, async () => {
    const answer = await home.api.get("autopilot/ledger", { from: addDays(today(home), 1 - length) });
    if (!answer.days.length)
      return h("p.unknown", "Nothing yet. A day is entered here once autopilot has run or watched a device on it.");
    const line = (each) => [
      [day(each.day, { weekday: "short" }), each.estimated && h("small", "Estimate")],
      ...[each.saving, each.actual, each.planned, each.baseline].map((amount) => money(amount, home.currency)),
    ];
    return [
      result({ ...answer, chart: answer.days.length > 1 ? answer.chart : null }),
      disclosure(
        "Day by day",
        table("Ledger", ["Day", "#Saved", "#Actual", "#Planned", "#Left alone"], answer.days.toReversed().map(line)),
      ),
    ];
  });
  const choose = (days) => {
    length = days;
    shown.reload();
  };
  return [
    row(
      segmented(
        "Days shown",
        [
          [7, "Week"],
          [30, "Month"],
          [365, "Year"],
        ],
        length,
        choose,
      ),
    ),
    shown,
  ];
}
