import { field, select } from "./forms.js";

export function zoneField(current) {
  const zones = [...new Set([current, "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();
  const choices = zones.map((zone) => [zone, zone.replaceAll("_", " ")]);
  return field("Time zone", select({ name: "timezone" }, choices, current), "Days, bills and peak hours follow it.");
}
