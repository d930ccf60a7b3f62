name: eGauge
header: [Date & Time, "Solar [*", "Solar+ [*"]
more_columns: true
columns:
  "Solar+ [*": {role: ignore, why: the positive part of Solar}
