import { addOn } from "../../add-on.js";
import { deleteReleasing } from "../../components/device-release.js";
import { removal } from "../../components/dialog.js";
import { field, fields, form, select } from "../../components/forms.js";
import { card, disclosure, row } from "../../components/layout.js";
import { bullets } from "../../components/result.js";
import { empty, loaded, notice, toast } from "../../components/states.js";
import { h } from "../../dom.js";
import { count } from "../../format.js";
import { sensors, voice } from "./hub-extras.js";
import { livePrices } from "./live-prices.js";
import { section } from "./section.js";
import { wiredDevices } from "./wired-devices.js";

const CLIMATES = [
  ["electric", "A heat pump, air conditioner or electric heating"],
  ["fuel", "Gas, oil or district heat, with or without cooling"],
  ["not_a_room", "A pool, a car or something else"],
];

export function homeAssistant(home) {
  if (home.template)
    return card(
      null,
      empty(
        "plug",
        "The demo home runs no real devices",
        "Add a home of your own from the menu of homes, then connect it here.",
      ),
    );
  const prices = loaded(home, (reload) => livePrices(home, reload, connectForm));
  return [
    loaded(home, (reload) => devices(home, reload)),
    section(
      "Energy readings",
      "The Energy dashboard's history now, and new readings every hour.",
      loaded(home, (reload) => readings(home, () => Promise.all([reload(), prices.reload()]))),
    ),
    section("Live prices", "For a tariff that changes every day, such as Nord Pool, Tibber, Amber or Agile.", prices),
    voice(home),
  ];
}

/** Home Assistant shows a token only once, so one that worked is offered to this view's other forms. */
function offerToOtherForms(connection) {
  for (const [name, value] of Object.entries(connection))
    for (const input of document.querySelectorAll(`input[data-hub][name="${name}"]`)) input.value ||= value;
}

function connectForm(home, path, action, reload) {
  const connect = async (connection) => {
    toast((await home.api.put(path, connection)).summary);
    offerToOtherForms(connection);
    await reload();
  };
  if (addOn) return form(action, connect);
  const shared = { required: true, "data-hub": "true" };
  return form(
    action,
    connect,
    field("Address", { ...shared, name: "url", type: "url", placeholder: "http://homeassistant.local:8123" }),
    field(
      "Long-lived access token",
      { ...shared, name: "token", type: "password", autocomplete: "off" },
      "In Home Assistant: your profile, then Security.",
    ),
  );
}

const disconnect = (home, path, what, consequence, reload) =>
  row(removal("Disconnect", what, consequence, () => deleteReleasing(home, path, "Disconnect", reload)));

async function devices(home, reload) {
  const every = (await home.api.get("devices")).devices;
  const real = every.filter(({ driver }) => driver === "home_assistant");
  const part = (...content) =>
    section(
      "Devices",
      "Thermostats, water heaters and switches. Homewatt changes them only with your approval.",
      content,
    );
  if (!real.length) return part(connectForm(home, "home-assistant", "Find devices", reload));
  const problem = real.find((device) => device.why_offline)?.why_offline;
  const climates = real.filter(
    ({ address, kind, climate }) => address?.startsWith("climate.") && (kind === "hvac" || climate),
  );
  const wired = async () => wiredDevices(home, every, await home.api.get("home-assistant/parts"), reload);
  const { rooms } = await home.api.get("home-assistant/rooms");
  const learnt = ({ id }) => rooms.find(({ device }) => device === id)?.text;
  return [
    part(
      problem
        ? notice("warn", `${problem}.`)
        : notice(
            "good",
            "Connected, with ",
            h("a", { href: home.link("plans/devices") }, count(real.length, "device")),
            ".",
          ),
      disclosure(
        addOn ? "Look for new devices" : "Connect again, for a new token or new devices",
        connectForm(home, "home-assistant", "Connect again", reload),
      ),
      disconnect(
        home,
        "home-assistant",
        "these devices",
        `They will be removed from this home${addOn ? "" : ", and the token forgotten"}.`,
        reload,
      ),
    ),
    climates.length > 0 &&
      section(
        "Thermostats",
        "Say what each one runs. Only electricity that your meter shows is counted as a saving.",
        fields(climates.map((device) => climateField(home, device, learnt(device)))),
      ),
    !problem &&
      section(
        "Chargers and batteries",
        "Each is several entities in Home Assistant. Choose them once, and plans can run it.",
        loaded(home, wired),
      ),
    section(
      "Sensors",
      "Show the plan and its savings on Home Assistant's dashboards.",
      loaded(home, (again) => sensors(home, again)),
    ),
  ];
}

function climateField(home, { id, name, climate }, learnt) {
  const save = ({ target }) =>
    home.api.put(`devices/${id}`, { climate: target.value }).then(
      ({ summary }) => toast(summary),
      (error) => toast(error.message, "bad"),
    );
  const control = select({ onchange: save }, CLIMATES, climate);
  if (!climate) control.prepend(h("option", { value: "", selected: true, disabled: true }, "Choose one"));
  return field(name, control, learnt);
}

async function readings(home, reload) {
  const path = "home-assistant/energy";
  const feed = await home.api.get(path).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
  if (!feed) return connectForm(home, path, "Read my energy", reload);
  return [
    notice(feed.problem || feed.behind?.length ? "warn" : "good", feed.summary),
    bullets(feed.notes),
    disconnect(home, path, "these readings", "No new readings will be fetched.", reload),
  ];
}
