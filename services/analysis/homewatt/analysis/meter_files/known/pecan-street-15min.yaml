name: Pecan Street or HEMA
header: [local_15min]
more_columns: true
unit: kW
circuits_are_whole: true
