import { api } from "../api.js";
import { h } from "../dom.js";
import { askFor } from "./dialog.js";

/** Delete what runs real devices. If one is not seen back to normal, say so and ask once more. */
export async function deleteReleasing(home, path, verb, then) {
  try {
    await home.api.delete(path);
  } catch (error) {
    if (error.code !== "DEVICES_NOT_BACK") throw error;
    const anyway = () => api.delete(`${home.api.url(path).replace("/v1/", "")}?force=true`).then(then);
    const advice = h("p", "If you go ahead, Homewatt stops trying, and you must put it back yourself.");
    return void askFor(
      "A device may still be changed",
      `${verb} anyway`,
      anyway,
      h("p", error.message),
      advice,
    ).classList.add("destructive");
  }
  return then();
}
