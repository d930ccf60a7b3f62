import { tabbed } from "../components/layout.js";
import { access } from "./settings/access.js";
import { data } from "./settings/data.js";
import { documents } from "./settings/documents.js";
import { homeAssistant } from "./settings/home-assistant.js";
import { household } from "./settings/household.js";

const PARTS = {
  home: ["Home", household],
  data: ["Readings", data],
  documents: ["Documents", documents],
  "home-assistant": ["Home Assistant", homeAssistant],
  access: ["Access", access],
};

export const render = (home, path, session) => tabbed(home, "settings", "Settings", PARTS, path, session);
