name: Elhub
header: [Fra, Til, Målenavn, Volum]
more_columns: true
columns: {"KWH * Produksjon": {role: export}}
