from homewatt.shared.domain.glossary import terms_in


def test_terms_are_found_once_under_their_longest_name():
    text = "On time of use, heat pump water heaters use off peak kWh, and TOU helps the thermostat."
    names = [term.name for term in terms_in(text)]
    assert names == ["time-of-use", "heat pump water heater", "off-peak", "kWh"]


def test_a_term_is_defined_under_any_of_its_names():
    assert terms_in("Phantom load") == terms_in("standby") != []
    assert "1,000 watts" in terms_in("kw")[0].meaning
    assert terms_in("banana") == []
