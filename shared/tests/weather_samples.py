from datetime import datetime, timedelta


def epw(temperature_c, *, year=2001, source="TMY3", days=365):
    """At UTC-6. `temperature_c` and the radiation go by the row's hour, 1 to 24."""
    rows = [
        f"LOCATION,Town,TX,USA,{source},1,30,-97,-6.0,200",
        "DATA PERIODS,1,1,Data,Sunday,1/1,12/31",
    ]
    for day in (datetime(year, 1, 1) + timedelta(days=n) for n in range(days)):
        rows += [
            f"{year},{day.month},{day.day},{h},0,?,{temperature_c(h)},0,0,0,0,0,0,{h},9999,{day.day}"
            for h in range(1, 25)
        ]
    return "\r\n".join(rows).encode()
