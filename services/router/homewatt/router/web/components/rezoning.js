import { h } from "../dom.js";
import { count } from "../format.js";
import { action } from "./forms.js";
import { notice, toast } from "./states.js";

/** Offered wherever readings are still on the clock of the home's former time zone. */
export function rereadOffer(home, imports, onDone) {
  const outdated = imports.filter(({ read_in_zone }) => read_in_zone);
  if (!outdated.length) return null;
  const reread = async () => {
    toast((await home.api.post("imports/reread", {})).summary);
    onDone();
  };
  const zone = outdated[0].read_in_zone.replaceAll("_", " ");
  return notice(
    "warn",
    h(
      "p",
      `The clock times in ${count(outdated.length, "file")} were read as ${zone} time, so those readings now show at other hours.`,
    ),
    action("button.small", "Read them in the new time zone", reread),
  );
}
