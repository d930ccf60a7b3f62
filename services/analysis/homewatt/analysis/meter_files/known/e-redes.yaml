name: E-REDES
header: ["Consumo medido*", "Consumo registado*"]
more_columns: true
columns:
  "* medid* na IC*": {role: ignore, why: the registered figure is the one that is billed}
