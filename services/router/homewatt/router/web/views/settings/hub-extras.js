// What Homewatt offers to Home Assistant: sensors, and a voice.

import { addOn } from "../../add-on.js";
import { api } from "../../api.js";
import { action, field } from "../../components/forms.js";
import { row } from "../../components/layout.js";
import { notice } from "../../components/states.js";
import { h } from "../../dom.js";
import { showSecret } from "./access.js";
import { section } from "./section.js";

export async function sensors(home, reload) {
  const path = "home-assistant/sensors";
  const { is_on: isOn, summary, problem, entities } = await home.api.get(path);
  if (!isOn) return row(action("button", "Publish sensors", () => home.api.put(path).then(reload)));
  return [
    notice(problem ? "warn" : "good", summary),
    h("p.small.muted", { style: { overflowWrap: "anywhere" } }, entities.join(", ")),
    row(action("button.small", "Remove them", () => home.api.delete(path).then(reload))),
  ];
}

export function voice(home) {
  const makeKey = async () => {
    const { token } = await api.post("tokens", { label: "Home Assistant voice", role: "agent", home: home.name });
    showSecret("The API key", "Copy it now. It is not kept, so it cannot be shown again.", token);
  };
  return section(
    "Voice",
    "Ask Homewatt through Home Assistant's voice assistant. It can answer and propose, but never approve.",
    h(
      "p",
      "In Home Assistant, add the Ollama integration with this address and a key. Add a conversation agent there with the model “homewatt”, and choose it for your voice assistant.",
    ),
    field(
      "URL",
      {
        readonly: true,
        value: (addOn?.direct_url ?? location.origin) + home.api.url("voice"),
        onfocus: ({ target }) => target.select(),
      },
      !addOn && "If Home Assistant reaches this machine by another name, use that one.",
    ),
    row(action("button", "Make a key", makeKey)),
  );
}
