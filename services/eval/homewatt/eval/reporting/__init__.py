"""From runs to statistics, files and the report."""
