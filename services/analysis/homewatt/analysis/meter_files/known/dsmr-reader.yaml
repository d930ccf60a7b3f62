name: DSMR-reader
header: [Hour Start, "Electricity 1 (Dutch Users: Low Tariff)"]
more_columns: true
columns:
  "Electricity * Returned (*": {role: export, unit: kWh}
  "Electricity * (Dutch*": {role: import, unit: kWh}
