name: Demo EV nights
source: Made up for the demo, in the shape of common US tariffs. No utility offers it.
as_of: 2026-12-25
energy:
  - {name: Peak, hours: 15:00-21:00, price: 0.31}
  - {name: Overnight, hours: 22:00-07:00, price: 0.05}
  - {name: Daytime, price: 0.17}
fixed: {name: Customer charge, amount: 15.00}
metering: net_billing
export_price: 0.05
