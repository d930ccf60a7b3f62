name: Homewatt
header: [start, end, import_kwh, controlled_load_within_import_kwh]
more_columns: true
columns: {controlled_load_within_import_kwh: {role: controlled, repeats: true}}
