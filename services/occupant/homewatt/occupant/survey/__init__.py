"""The time-use survey, and the process that turns its tables into days."""
