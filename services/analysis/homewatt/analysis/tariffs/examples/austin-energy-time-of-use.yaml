name: Austin Energy time-of-use pilot, FY2026
utility: Austin Energy
currency: USD
source: A public transcription of Austin Energy's FY2026 tariff, for homes inside the city.
as_of: 2025-11-01
energy:
  - {name: On-peak, days: weekdays, hours: 15:00-18:00, price: 8.442c}
  - {name: Mid-peak, days: weekdays, hours: "07:00-15:00, 18:00-22:00", price: 4.118c}
  - {name: Off-peak, price: 2.677c}
riders:
  - name: Energy charge
    tiers:
      - {up_to: 300, price: 4.640c}
      - {up_to: 900, price: 5.138c}
      - {up_to: 2000, price: 7.525c}
      - {price: 10.884c}
  - {name: Community benefit charge, price: 1.275c}
  - {name: Regulatory charge, price: 1.338c}
fixed: {name: Customer charge, amount: 16.50}
taxes: {name: City sales tax, percent: 1}
metering: buy_all_sell_all
export_price: 9.91c
caveats:
  - This pilot has a limited number of places. Its hourly prices replace the power supply adjustment.
  - These are the prices of November 2025, without December's correction of -0.206c a kWh.
  - Solar is credited at the Value of Solar of 9.91c, which rose to about 12.9c on 1 October 2026.
