"""A row for each step and signal, as BuildOcc logs them."""

from pydantic import BaseModel

from homewatt.occupant.agent.wire import Environment, SignalResponse, Step


class LogRecord(BaseModel):
    timestep: str
    atus_code: str | None = None
    activity_category: str | None = None
    occupancy: str | None = None
    zone_temp_c: float
    outdoor_temp_c: float
    tou_rate: float
    thermostat_setpoint_c: float | None
    action_type: str
    target_id: str | None = None
    value: bool | float | None = None
    reasoning: str | None
    memory_count: int
    wfh_today: bool | None = None

    def line(self) -> str:
        doing = f"{self.activity_category} ({self.occupancy})" if self.atus_code else ""
        parts = (self.action_type, self.target_id, self.value)
        action = " ".join(str(part) for part in parts if part is not None)
        when = self.timestep[5:16].replace("T", " ")
        return f"{when} {self.zone_temp_c:5.1f} °C  {doing:16} {action}: {self.reasoning or ''}"


def step_record(environment: Environment, step: Step, memory_count: int) -> LogRecord:
    return _record(environment, memory_count, vars(step))


def signal_record(
    environment: Environment, signal_type: str, reply: SignalResponse, memory_count: int
) -> LogRecord:
    outcome: dict[str, object] = {
        "action_type": f"signal_{signal_type}_{reply.response}",
        "reasoning": reply.reasoning,
    }
    return _record(environment, memory_count, outcome)


def _record(environment: Environment, memory_count: int, outcome: dict[str, object]) -> LogRecord:
    seen = {
        "timestep": environment.timestep.isoformat(),
        "zone_temp_c": environment.zone_temp_c,
        "outdoor_temp_c": environment.outdoor_temp_c,
        "tou_rate": environment.tou_rate,
        "thermostat_setpoint_c": environment.setpoint_c,
        "memory_count": memory_count,
    }
    return LogRecord.model_validate(seen | outcome)
