name: Sense
header: [DateTime, Device ID, Name, Avg Wattage, kWh]
more_columns: true
absent_is_off: true
columns:
  Avg Wattage: {role: ignore, why: kWh gives the same energy}
