"""A tariff worked out from a meter file's costs. The method is in docs/tariffs.md."""
