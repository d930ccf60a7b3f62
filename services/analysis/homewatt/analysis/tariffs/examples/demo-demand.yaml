name: Demo demand rate
source: Made up for the demo, in the shape of common US tariffs. No utility offers it.
as_of: 2026-12-25
energy:
  - {name: Peak, days: weekdays, hours: 16:00-19:00, price: 0.15}
  - {name: Off-peak, price: 0.085}
demand:
  - {name: Peak demand, days: weekdays, hours: 16:00-19:00, price: 13.00}
demand_minutes: 60
fixed: {name: Customer charge, amount: 14.00}
metering: net_billing
export_price: 0.05
