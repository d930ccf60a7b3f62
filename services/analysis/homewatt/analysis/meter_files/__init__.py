"""Reading meter files. `reader.read_meter_files` is the way in.

A table goes `grid` (cells) → `layout` (header and blocks) → `table_tracks` (columns, with `stamps`,
`numbers` and `labels`) → `timeline` (intervals). Green Button and NEM12 give tracks directly.
`roles` and `assembly` then turn any format's tracks into channels.
"""
