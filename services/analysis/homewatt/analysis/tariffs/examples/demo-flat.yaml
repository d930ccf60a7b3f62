name: Demo flat rate
source: Made up for the demo. No utility offers it.
as_of: 2026-12-25
energy: 0.165
fixed: {name: Customer charge, amount: 12.00}
metering: net_billing
export_price: 0.05
