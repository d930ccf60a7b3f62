import { removal } from "../../components/dialog.js";
import { field, form } from "../../components/forms.js";
import { card, row } from "../../components/layout.js";
import { bullets } from "../../components/result.js";
import { empty, loaded, notice, toast } from "../../components/states.js";
import { h } from "../../dom.js";
import { count } from "../../format.js";
import { section } from "./section.js";

export function homeAssistant(home) {
  if (home.template) return card(null, empty("plug", "The demo home runs no real devices", "Add a home of your own from the menu of homes, then connect it here."));
  return [
    section("Devices", "Thermostats, water heaters and switches. Homewatt changes them only with your approval.", loaded(home, (reload) => devices(home, reload))),
    section("Energy readings", "The Energy dashboard's history now, and new readings every hour.", loaded(home, (reload) => readings(home, reload))),
  ];
}

function connectForm(home, path, action, reload) {
  const connect = async (connection) => {
    toast((await home.api.put(path, connection)).summary);
    await reload();
  };
  return form(
    action,
    connect,
    field("Address", { name: "url", type: "url", required: true, placeholder: "http://homeassistant.local:8123" }),
    field("Long-lived access token", { name: "token", type: "password", required: true, autocomplete: "off" }, "In Home Assistant: your profile, then Security."),
  );
}

const disconnect = (home, path, what, consequence, reload) => row(removal("Disconnect", what, consequence, () => home.api.delete(path).then(reload)));

async function devices(home, reload) {
  const real = (await home.api.get("devices")).devices.filter(({ driver }) => driver === "home_assistant");
  if (!real.length) return connectForm(home, "home-assistant", "Find devices", reload);
  return [
    notice("good", "Connected, with ", h("a", { href: home.link("plans/devices") }, count(real.length, "device")), "."),
    disconnect(home, "home-assistant", "these devices", "They will be removed from this home, and the token forgotten.", reload),
  ];
}

async function readings(home, reload) {
  const path = "home-assistant/energy";
  const feed = await home.api.get(path).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
  if (!feed) return connectForm(home, path, "Read my energy", reload);
  return [
    notice(feed.problem ? "warn" : "good", feed.summary),
    bullets(feed.notes),
    disconnect(home, path, "these readings", "No new readings will be fetched.", reload),
  ];
}
