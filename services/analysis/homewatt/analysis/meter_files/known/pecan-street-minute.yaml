name: Pecan Street or HEMA
header: ["local*minute"]
more_columns: true
unit: kW
circuits_are_whole: true
