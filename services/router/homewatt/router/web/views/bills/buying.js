import { form } from "../../components/forms.js";
import { card } from "../../components/layout.js";
import {
  carbonEditor,
  changesEditor,
  outageEditor,
  ownedEditor,
  panelEditor,
} from "../../components/purchase-editors.js";
import { loaded } from "../../components/states.js";
import { whatIfResult } from "../../components/what-if-result.js";
import { h } from "../../dom.js";

export const buying = (home) =>
  loaded(home, async () => {
    const usage = await home.api.get("usage");
    const hasSolar = usage.export_kwh > 0 || usage.solar_kwh > 0;
    const { get, post } = home.api;
    const question = (title, lead, editor, send) =>
      card(
        title,
        h("p.muted", lead),
        form("Work it out", async () => whatIfResult(home, await send(editor.read())), editor.view),
      );
    const outage = ({ circuits = [], ...rest }) =>
      get(
        `what-if/outage?${new URLSearchParams([...Object.entries(rest), ...circuits.map((name) => ["circuits", name])])}`,
      );
    return [
      question(
        "Would it pay?",
        "Your own readings, billed again with each change. An empty box takes the figure shown in it.",
        changesEditor(home, hasSolar ? { battery: {} } : { solar: {} }),
        (asked) => post("what-if", asked),
      ),
      h(
        "div.columns.top",
        question(
          "Room in your electrical panel",
          "From your highest measured demand. An electrician decides.",
          panelEditor(home, { loads: [{ kind: "ev_charger" }] }),
          (asked) => post("what-if/panel", asked),
        ),
        h(
          "div.stack.roomy",
          question(
            "A battery for an outage",
            "Your readings, with the grid cut at every hour in turn.",
            outageEditor(home, {}, Object.keys(usage.circuits ?? {})),
            outage,
          ),
          question("Carbon", "Behind the electricity that you bought.", carbonEditor(home, {}), (asked) =>
            get("insights/carbon", asked),
          ),
          hasSolar &&
            question(
              "What you already have",
              "What it saves, and when it has paid for itself.",
              ownedEditor(home, {}),
              (asked) => get("what-if/owned", asked),
            ),
        ),
      ),
    ];
  });
