name: Austin Energy residential, FY2026
utility: Austin Energy
currency: USD
source: Public transcriptions of austinenergy.com/rates/residential-rates, for homes inside the city.
as_of: 2025-12-01
energy:
  - name: Energy charge
    tiers:
      - {up_to: 300, price: 4.640c}
      - {up_to: 900, price: 5.138c}
      - {up_to: 2000, price: 7.525c}
      - {price: 10.884c}
riders:
  - {name: Power supply adjustment, price: 4.118c}
  - {name: Power supply correction, price: -0.206c}
  - {name: Community benefit charge, price: 1.275c}
  - {name: Regulatory charge, price: 1.338c}
fixed: {name: Customer charge, amount: 16.50}
taxes: {name: City sales tax, percent: 1}
metering: buy_all_sell_all
export_price: 9.91c
caveats:
  - These are the prices of December 2025. Austin Energy usually changes them each 1 November.
  - Solar is credited at the Value of Solar of 9.91c, which rose to about 12.9c on 1 October 2026.
