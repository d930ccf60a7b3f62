import json
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from homewatt.occupant.library import MemoryStream, Occupant, mind_for
from homewatt.occupant.testing import environment
from homewatt.shared.errors import Invalid, Unavailable
from tests.model_servers import Failure, ModelServer

SIX, STEP, TV = datetime(2025, 8, 11, 18), timedelta(minutes=15), "120303"


def occupant_who(**traits):
    occupant = Occupant("O1", 1)
    occupant.persona = occupant.persona.model_copy(update={"income_bracket": 16, **traits})
    return occupant


def live(occupant, steps, seen, first=0, code=TV):
    """Carry out each action, and list those that changed something."""
    done = []
    for n in range(first, first + steps):
        seen.timestep = SIX + n * STEP
        step = occupant.step(seen, code)
        if step.action_type == "adjust_thermostat":
            seen.thermostat_setpoint_c = step.value
        for device in seen.devices:
            device.state = step.value if device.device_id == step.target_id else device.state
        done += [(step.target_id, step.value)] if step.target_id else []
    return done


def test_personas_follow_their_stratum_and_seed():
    people = [Occupant("O3", seed).persona for seed in range(300)]
    assert {p.age for p in people} == set(range(35, 55))
    assert {p.comfort_band_c for p in people if p.income_bracket > 12} == {0.8}
    assert sum("washer" in p.appliances for p in people) / 300 == pytest.approx(0.87, abs=0.06)
    assert sum(p.wfh_probability for p in people) / 300 == pytest.approx(0.257, abs=0.05)


@given(st.lists(st.tuples(st.integers(-20, 600), st.integers(0, 10)), min_size=1, max_size=120))
def test_recall_equals_scoring_every_memory(added):
    memory, now, scores = MemoryStream(keep_all=False), SIX, []
    for minutes, importance in added:
        now += timedelta(minutes=minutes)
        memory.add("note", now, importance)
        scores.append((now, importance))
    ages_h = [(max((now - at) / timedelta(hours=1), 0), weight) for at, weight in scores]
    ranked = sorted(((0.5 * 2 ** (-h / 24) + w / 20, n) for n, (h, w) in enumerate(ages_h, 1)))
    best = [n for _, n in ranked[::-1][:5]]
    expected = best if len(added) in best else [*best[:4], len(added)]
    assert [entry.memory_id for entry in memory.retrieve(now, 5)] == expected


def test_reflection_comes_at_an_importance_of_100():
    occupant = occupant_who()
    live(occupant, 33, environment())
    assert len(occupant.memory) == 33
    live(occupant, 1, environment(), first=33)
    insights = [(e.memory_type, e.importance) for e in occupant.memory.entries[34:]]
    assert insights == [("reflection", 9)] * 3
    assert not occupant.memory.should_reflect()


def test_a_restored_occupant_carries_on_exactly():
    straight, resumed = Occupant("O2", 5), Occupant("O2", 5)
    for n in range(120):
        seen = environment(timestep=SIX + n * STEP, zone_temp_c=22 + n % 7)
        resumed = Occupant.restore(json.loads(json.dumps(resumed.save())))
        if n % 25 == 0:
            assert resumed.signal("C", "Less", seen) == straight.signal("C", "Less", seen)
        assert resumed.step(seen) == straight.step(seen)


def test_an_accepted_signal_is_acted_on_and_then_undone():
    occupant = occupant_who(habit=20, comfort_band_c=1.5)
    seen = environment(devices=[{"device_id": "ev_charger", "state": True, "power_w": 7200}])
    assert occupant.signal("A", "Cut back", seen, TV, duration_minutes=60).response == "accepted"
    assert live(occupant, 4, seen) == [("thermostat", 25.5), ("ev_charger", False)]
    assert live(occupant, 4, seen, first=4) == [("thermostat", 24), ("ev_charger", True)]


def test_in_winter_cutting_back_lowers_the_setpoint():
    occupant, seen = occupant_who(habit=20, comfort_band_c=2), environment(outdoor_temp_c=0)
    occupant.signal("B", "Cut back", seen, TV)
    assert live(occupant, 1, seen) == [("thermostat", 22)]


def test_discomfort_ends_an_agreement():
    occupant, seen = occupant_who(habit=20, comfort_band_c=1), environment(devices=[])
    occupant.signal("A", "Cut back", seen, TV)
    live(occupant, 2, seen)
    seen.zone_temp_c = 27
    assert live(occupant, 1, seen, first=2) == [("thermostat", 24)]
    seen.zone_temp_c = 24
    assert live(occupant, 4, seen, first=3) == []


def test_heat_low_prices_and_nagging_bring_refusals():
    def accepted(earlier=0, **seen):
        people = [Occupant("O4", seed) for seed in range(80)]
        for _ in range(earlier + 1):
            answers = [person.signal("B", "Save", environment(**seen), TV) for person in people]
        return sum(answer.response == "accepted" for answer in answers)

    usual = accepted()
    assert 45 < usual < 75
    assert max(accepted(zone_temp_c=29), accepted(tou_rate=-0.05), accepted(earlier=4)) < usual - 15


def test_a_sleeper_defers_and_home_working_decides_the_place():
    assert Occupant().signal("A", "Now", environment(), "010101").response == "deferred"
    places = [
        Occupant().step(environment(), "050101", wfh_today=f).occupancy for f in (True, False)
    ]
    assert places == ["home", "away"]


def test_a_signal_finds_the_occupant_where_the_last_step_left_them():
    occupant, seen = occupant_who(habit=20), environment(timestep="2025-08-11T03:00")
    assert occupant.signal("A", "Now", seen).reasoning == "I am asleep."
    occupant.step(seen, TV)
    assert occupant.signal("A", "Now", seen).response == "accepted"


def test_a_meal_out_stays_out_and_an_away_room_is_used():
    rooms = [{"room_id": "kitchen", "occupied": True}, {"room_id": "away", "occupied": False}]
    occupant, seen = occupant_who(appliances=()), environment(rooms=rooms)
    steps = [occupant.step(seen, code) for code in ("181101", "110101", "110101")]
    assert {(step.occupancy, step.target_id) for step in steps} == {("away", "away")}


def test_time_may_repeat_an_autumn_hour_but_not_run_backwards():
    for times in (["01:45", "01:00"], ["01:45-05:00", "01:00-06:00"], ["01:45", "02:00+09:00"]):
        occupant = Occupant()
        for time in times:
            occupant.step(environment(timestep=f"2025-11-02T{time}"))
        with pytest.raises(Invalid, match="backwards"):
            occupant.step(environment(timestep="2025-11-01T23:00"))
        assert occupant.bearing.steps == 2


@pytest.fixture
def scripted(monkeypatch):
    with ModelServer([""]) as server:
        server.configure(monkeypatch, "ollama")

        def occupant(*replies):
            server.script = [json.dumps(r) if isinstance(r, dict) else r for r in replies]
            return Occupant("O1", 1, mind=mind_for("ollama")), server

        yield occupant


@pytest.mark.parametrize(
    ("reply", "done"),
    [
        ({"action_type": "adjust_thermostat", "value": 900}, ("thermostat", 31)),
        ({"action_type": "adjust_thermostat", "value": "NaN"}, (None, None)),
        ({"action_type": "toggle_device", "target_id": "tv"}, ("tv", True)),
        ({"action_type": "toggle_device", "target_id": "hvac", "value": "Off"}, ("hvac", False)),
        ({"action_type": "toggle_device", "target_id": "sauna"}, (None, None)),
        ({"action_type": "move_room", "target_id": "kitchen", "value": 3}, ("kitchen", None)),
        ({"action_type": "move_room", "target_id": ["moon"]}, (None, None)),
        ({"action_type": {"dance": 1}}, (None, None)),
        ("I would rather not.", (None, None)),
    ],
)
def test_a_models_action_is_held_within_limits(scripted, reply, done):
    step = scripted(reply)[0].step(environment(), TV)
    assert (step.target_id, step.value) == done
    assert (step.action_type == "do_nothing") == (done[0] is None)


def test_a_model_sees_its_own_notes_and_waits_between_adjustments(scripted):
    reply = {"action_type": "adjust_thermostat", "value": 25, "_memory_note": "Sticky evening"}
    occupant, server = scripted(reply | {"_importance": 99})
    assert live(occupant, 3, environment()) == [("thermostat", 25)] * 2
    assert "Sticky evening" in server.asked[1].text
    assert occupant.persona.core_memory_text in server.asked[0].system
    assert occupant.memory.entries[0].importance == 10


def test_going_to_bed_needs_no_model_and_nonsense_defers(scripted):
    occupant, server = scripted({"response": "perhaps"})
    assert occupant.step(environment(), "010101").target_id == "bedroom"
    assert not server.asked
    assert occupant.signal("A", "Now", environment(), TV).response == "deferred"


def test_a_failed_reflection_keeps_the_action_and_a_failed_step_keeps_nothing(scripted):
    watch = {"action_type": "toggle_device", "target_id": "tv", "_importance": 10}
    occupant, _ = scripted(*[watch] * 10, Failure(400), watch, {"insights": ["TV"]}, Failure(400))
    assert len(live(occupant, 11, environment())) == 11
    with pytest.raises(Unavailable):
        live(occupant, 1, environment(), first=11)
    assert (occupant.bearing.steps, occupant.memory.entries[-1].content) == (11, "TV")


def test_an_insight_speaks_only_of_the_memories_it_saw():
    occupant, seen = occupant_who(habit=20), environment()
    occupant.signal("A", "Now", seen, TV)
    live(occupant, 70, seen)
    insights = [e.content for e in occupant.memory.entries if e.memory_type == "reflection"]
    assert "Lately nobody has asked me to cut back." in insights
    assert all(insight.startswith("Lately") for insight in insights)
