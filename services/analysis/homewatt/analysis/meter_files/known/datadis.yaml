name: Spanish distributors
header: [CUPS, AE_kWh]
more_columns: true
columns: {AE_kWh: {role: import}, AS_kWh: {role: export}}
