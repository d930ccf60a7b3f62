name: SolarEdge, with a battery
header: ["System Production (*", "Solar Production (*"]
more_columns: true
columns:
  "System Production (*": {role: ignore, why: solar and the battery together}
