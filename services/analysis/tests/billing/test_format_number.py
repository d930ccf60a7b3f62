import pytest

from homewatt.analysis.tariffs.own_format import document_of, tariff_from


@pytest.mark.parametrize(
    ("rules", "number"),
    [
        ({"fixed": 10, "taxes": "5%", "riders": [{"name": "Fuel", "price": 0.01}]}, 1),
        ({"riders": [{"name": "Fuel", "price": 0.01, "season": "Jun-Sep"}]}, 2),
        ({"discounts": [{"percent": 10}]}, 2),
        ({"metering": "net_value"}, 2),
    ],
)
def test_a_tariff_is_written_in_the_oldest_format_that_holds_it(rules, number):
    assert document_of(tariff_from({"energy": 0.1, **rules}))["format"] == number
