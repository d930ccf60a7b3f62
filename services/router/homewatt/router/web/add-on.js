// What differs when the page is framed by Home Assistant, as its add-on.

import { go, ROOT } from "./api.js";

/** `{ panel_path, direct_url }` in the add-on, and otherwise nothing. */
export let addOn;

export function noteAddOn(session) {
  addOn = session.add_on;
}

/** Where a link from outside should lead. The ingress path itself works only inside the panel. */
export const pageAddress = () => location.origin + (addOn?.panel_path ?? "");

/** Home Assistant always frames the front page, so take the view that a link names from the panel's address. */
export function followPanelLinks() {
  if (!ROOT || !frameElement) return;
  const take = (open) => {
    const { hash, pathname, search } = parent.location;
    if (!hash.startsWith("#/")) return;
    parent.history.replaceState(parent.history.state, "", pathname + search);
    open(hash);
  };
  take((hash) => history.replaceState(null, "", hash));
  const leaving = new AbortController();
  addEventListener("pagehide", () => leaving.abort());
  // The second is how Home Assistant announces a move of its own, as on a tap in the phone app.
  for (const name of ["hashchange", "location-changed"]) {
    parent.addEventListener(name, () => take(go), { signal: leaving.signal });
  }
}
