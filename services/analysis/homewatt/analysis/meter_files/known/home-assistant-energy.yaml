name: Home Assistant, energy
header: [entity_id, type, unit]
more_columns: true
columns:
  grid_consumption: {role: import}
  grid_return: {role: export}
  solar_production: {role: solar}
  device_consumption: {role: circuit}
  "battery_*": {role: battery}
  "calculated_*": {role: ignore, why: worked out from the others}
