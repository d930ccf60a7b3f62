name: Shelly Pro
header: [timestamp, "*total_act_energy", "*total_act_ret_energy"]
more_columns: true
columns:
  "*total_act_energy": {role: import, unit: Wh}
  "*total_act_ret_energy": {role: export, unit: Wh}
  "*fund_act_*": {role: ignore, why: part of the total}
