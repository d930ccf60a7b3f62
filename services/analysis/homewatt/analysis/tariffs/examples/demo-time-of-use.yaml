name: Demo time of use
source: Made up for the demo, in the shape of common US tariffs. No utility offers it.
as_of: 2026-12-25
seasons:
  summer: May-Oct
  winter: Nov-Apr
holidays:
  - Jan 1
  - last Monday of May
  - Jul 4
  - first Monday of September
  - fourth Thursday of November
  - Dec 25
energy:
  - {name: Summer peak, season: summer, days: weekdays, hours: 16:00-21:00, price: 0.34}
  - {name: Winter peak, season: winter, days: weekdays, hours: 16:00-21:00, price: 0.27}
  - {name: Overnight, hours: 23:00-06:00, price: 0.08}
  - {name: Off-peak, price: 0.14}
fixed: {name: Customer charge, amount: 12.00}
metering: net_billing
export_price: 0.05
