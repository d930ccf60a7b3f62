name: SolaX
header: [total yield(kWh), feed-in energy(kWh), consume energy(kWh)]
more_columns: true
columns:
  consume energy(kWh): {role: import, form: counter}
  feed-in energy(kWh): {role: export, form: counter}
  total yield(kWh): {role: solar, form: counter}
  daily yield(kWh): &again {role: ignore, why: a counter gives the same energy}
  "*power*(W)": *again
