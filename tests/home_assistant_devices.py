"""Devices for the stand-in hub, each behaving as its integration does in Home Assistant 2026.12.

Each is the dictionary that `/api/states` gives for it. The installation is in Fahrenheit.
"""


class Refused(Exception):
    """ServiceValidationError is answered with 400, and any other HomeAssistantError with 500."""

    def __init__(self, status, message):
        self.status, self.message = status, message


class Entity(dict):
    """A switch, number, select or sensor, or the demo's thermostat or tank."""

    def __init__(self, entity_id, state, **attributes):
        super().__init__(entity_id=entity_id, state=state, attributes=attributes)

    def call(self, service, data):
        attributes = self["attributes"]
        if service == "set_temperature":
            self.check_range(data["temperature"])
            attributes["temperature"] = round(data["temperature"])
        elif service == "set_away_mode":
            attributes["away_mode"] = "on" if data["away_mode"] else "off"
        elif service in ("turn_on", "turn_off"):
            self["state"] = service.removeprefix("turn_")
        elif service == "select_option":
            if data["option"] not in attributes["options"]:
                raise Refused(400, f"Option {data['option']} is not valid")
            self["state"] = data["option"]
        elif service == "set_value":
            if not attributes["min"] <= data["value"] <= attributes["max"]:
                raise Refused(400, f"Value {data['value']} is outside valid range")
            self["state"] = str(float(data["value"]))
        else:
            self["state"] = data[service.removeprefix("set_")]

    def check_range(self, degrees):
        if not self["attributes"]["min_temp"] <= degrees <= self["attributes"]["max_temp"]:
            raise Refused(400, f"Provided temperature {degrees} is not valid")


class Ghost(Entity):
    """What posting to `/api/states` makes: there is no device behind it."""

    def call(self, service, data):
        pass


class Nest(Entity):
    """A setpoint for each mode, in half degrees Celsius, and none that can be set in eco."""

    def __init__(self, entity_id="climate.nest", mode="heat", **more):
        limits = {"min_temp": 50, "max_temp": 90, "target_temp_step": 0.5}
        super().__init__(
            entity_id,
            mode,
            friendly_name=type(self).__name__,
            hvac_modes=["off", "heat", "cool", "heat_cool"],
            preset_modes=["none", "eco"],
            supported_features=1 | 2 | 16,
            current_temperature=70,
            **limits | more,
        )
        self.setpoints, self.preset = {"heat": 66, "cool": 77, "low": 68, "high": 76}, "none"
        self.show()

    def call(self, service, data):
        if service == "set_temperature":
            self.set_temperature(data)
        elif service == "set_preset_mode":
            self.preset = data["preset_mode"]
        else:
            super().call(service, data)
        self.show()

    def set_temperature(self, data):
        if self.preset == "eco":
            raise Refused(500, "Cannot set temperature while in ECO preset mode.")
        if self["state"] == "heat_cool" and "target_temp_low" in data:
            self.set(low=data["target_temp_low"], high=data["target_temp_high"])
        elif self["state"] in ("heat", "cool") and "temperature" in data:
            self.set(**{self["state"]: data["temperature"]})

    def set(self, **setpoints):
        for name, degrees in setpoints.items():
            self.check_range(degrees)
            self.setpoints[name] = round(round((degrees - 32) / 0.9) * 0.9 + 32)

    def show(self):
        is_range, in_eco = self["state"] == "heat_cool", self.preset == "eco"
        self["attributes"] |= {
            "temperature": 50 if in_eco and not is_range else self.setpoints.get(self["state"]),
            "target_temp_low": self.setpoints["low"] if is_range else None,
            "target_temp_high": self.setpoints["high"] if is_range else None,
            "preset_mode": self.preset,
        }


class Ecobee(Nest):
    """A setpoint is a hold on its schedule, which lapses at the next switch point."""

    def __init__(self, entity_id="climate.ecobee", mode="heat"):
        self.schedule = {"heat": 68, "cool": 76}
        super().__init__(entity_id, mode, equipment_running="")
        self["attributes"] |= {"preset_modes": ["home", "away", "sleep"], "climate_mode": "Home"}
        self.switch_point()

    def switch_point(self, **schedule):
        self.schedule |= schedule
        self.hold(self.schedule["heat"], self.schedule["cool"], "home")

    def call(self, service, data):
        self.switch_point() if service == "resume_program" else super().call(service, data)

    def set_temperature(self, data):
        if self["state"] == "heat_cool" and "target_temp_low" in data:
            self.hold(data["target_temp_low"], data["target_temp_high"])
        elif "temperature" in data:
            apart = 0 if self["state"] in ("heat", "cool") else 5
            self.hold(data["temperature"] - apart, data["temperature"] + apart)

    def hold(self, heat, cool, preset="temp"):
        self.setpoints = {"heat": heat, "low": heat, "cool": cool, "high": cool}
        self.preset = preset
        self.show()


class AOSmith(Entity):
    """Away is one of its modes, which shows as off, and it always leaves that in hybrid (eco)."""

    def __init__(self, entity_id="water_heater.tank"):
        limits = {"min_temp": 95, "max_temp": 140, "temperature": 120}
        modes = ["electric", "eco", "heat_pump"]
        more = {"friendly_name": "Tank", "supported_features": 7, "away_mode": "off"}
        super().__init__(entity_id, "heat_pump", operation_list=modes, **limits | more)

    def call(self, service, data):
        if service == "set_operation_mode":
            if data["operation_mode"] not in self["attributes"]["operation_list"]:
                raise Refused(400, "Operation mode is not valid")
            self["attributes"]["away_mode"] = "off"
        elif service == "set_away_mode":
            self["state"] = "off" if data["away_mode"] else "eco"
        super().call(service, data)


def demo():
    hvac = {"hvac_modes": ["off", "heat", "cool", "auto"], "min_temp": 45, "max_temp": 95}
    hvac |= {"temperature": 70, "current_temperature": 72, "supported_features": 1}
    tank = {"operation_list": ["eco", "electric", "off"], "min_temp": 110, "max_temp": 140}
    tank |= {"temperature": 119, "away_mode": "off", "supported_features": 7}
    return [
        Entity("climate.hvac", "cool", friendly_name="Hvac", **hvac),
        Entity("water_heater.demo_water_heater", "eco", **tank),
        Entity("switch.ac", "off", friendly_name="AC"),
        Entity("number.volume", "42.0", min=0, max=100, step=1),
        Entity("light.bed_light", "off"),
    ]


BATTERY_MODES = ["Self-consumption", "Force charge", "Force discharge", "Hold"]


def garage():
    """A charger whose limit is in amps, and a battery with a mode select and two powers."""

    def entity(entity_id, state, unit=None, **more):
        name = entity_id.partition(".")[2].replace("_", " ").capitalize()
        return Entity(entity_id, str(state), friendly_name=name, unit_of_measurement=unit, **more)

    watts = {"min": 0, "max": 5000, "step": 100}
    return [
        entity("switch.garage_charging", "off"),
        entity("number.garage_current", 16.0, "A", min=0, max=16, step=1),
        entity("binary_sensor.garage_plugged_in", "on"),
        entity("sensor.garage_battery_level", 40, "%"),
        entity("sensor.garage_power", 0, "W"),
        entity("select.inverter_mode", BATTERY_MODES[0], options=BATTERY_MODES),
        entity("number.inverter_charge_power", 5000.0, "W", **watts),
        entity("number.inverter_discharge_power", 5000.0, "W", **watts),
        entity("sensor.inverter_state_of_charge", 50, "%"),
    ]


def as_templates(entities, lag_s):
    """Configuration that gives a real Home Assistant these entities, each showing a change late.

    What the device truly has is in an `input_text` of the same name.
    """
    truths, templates = {}, []
    for entity in entities:
        domain, _, name = entity["entity_id"].partition(".")
        attributes, truth = entity["attributes"], f"input_text.{name}"
        truths[name] = {"initial": entity["state"]}

        def sets(value, truth=truth):
            return [
                {"action": "input_text.set_value", "data": {"entity_id": truth, "value": value}}
            ]

        template = {"name": attributes["friendly_name"], "unique_id": name}
        template["state"] = f"{{{{ states('{truth}') }}}}"
        template |= {key: attributes[key] for key in ("min", "max", "step") if key in attributes}
        if unit := attributes["unit_of_measurement"]:
            template["unit_of_measurement"] = unit
        if domain == "switch":
            template |= {"turn_on": sets("on"), "turn_off": sets("off")}
        elif domain == "number":
            template["set_value"] = sets("{{ value | float }}")
        elif domain == "select":
            template["options"] = f"{{{{ {attributes['options']} }}}}"
            template["select_option"] = sets("{{ option }}")
        changed = {"trigger": "state", "entity_id": truth, "for": {"seconds": lag_s}}
        started = {"trigger": "homeassistant", "event": "start"}
        templates.append({"triggers": [changed, started], domain: [template]})
    return {"input_text": truths, "template": templates}
