name: Growatt
header: [Pac(W), Eac_total(kWh)]
more_columns: true
columns:
  Eac_total(kWh): {role: solar, form: counter}
  "Eac_today*": &again {role: ignore, why: Eac_total gives the whole of it}
  "Pac(W)": *again
  "PacR(W)": *again
  "PacS(W)": *again
  "PacT(W)": *again
  "Ppv*": *again
  "Epv*": *again
