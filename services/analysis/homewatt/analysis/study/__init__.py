"""The days, hours and circuits that a question chose, and how a result about them is worded."""
