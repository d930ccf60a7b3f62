name: Netz NÖ, in an energy community
header: [Messzeitpunkt, Verbrauch (kWh), Restnetzbezug (kWh)]
more_columns: true
columns:
  Restnetzbezug (kWh): {role: ignore, why: part of Verbrauch}
  Ideeller Anteil (kWh): {role: ignore, why: the community's energy}
