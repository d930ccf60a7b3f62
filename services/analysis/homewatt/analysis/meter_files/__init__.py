"""Reading meter files. `reader.read_meter_files` is the way in.

Any format is first read into `columns` of figures at their times. A `layout` says which column is
what; `suggesting` fills in what no known or remembered layout says. `applying` it gives channels
and the books of each column, and `physics` checks the result.
"""
