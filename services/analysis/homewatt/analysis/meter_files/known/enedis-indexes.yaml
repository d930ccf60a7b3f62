name: Enedis, indexes
header: [Horodate, EAS F1, EAS T]
more_columns: true
columns:
  EAS T: {role: import, unit: Wh, form: counter}
  "EAS *": {role: ignore, why: part of EAS T}
