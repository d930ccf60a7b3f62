"""The public Python interface. Everything else in this package may change between releases."""

from homewatt.occupant.agent import plugins
from homewatt.occupant.agent.behavioural import BehaviouralMind
from homewatt.occupant.agent.language_model import ModelMind
from homewatt.occupant.agent.memory import Entry, Memory, MemoryStream
from homewatt.occupant.agent.minds import Decision, Mind, MockMind, Situation
from homewatt.occupant.agent.occupant import Occupant
from homewatt.occupant.agent.persona import Persona
from homewatt.occupant.agent.providers import mind_for
from homewatt.occupant.agent.schedulers import FixedScheduler, Scheduler, SurveyScheduler
from homewatt.occupant.agent.wire import Action, Device, Environment, Room, SignalResponse, Step
from homewatt.occupant.metrics import cvrmse, kl_divergence, ks_statistic, mbe
from homewatt.occupant.population.files import simulate
from homewatt.occupant.population.plan import Events, Population
from homewatt.occupant.population.report import report

register_stratum, list_strata = plugins.STRATA.register, plugins.STRATA.names
register_scheduler, list_schedulers = plugins.SCHEDULERS.register, plugins.SCHEDULERS.names
register_memory, list_memories = plugins.MEMORIES.register, plugins.MEMORIES.names

__all__ = [
    "Action",
    "BehaviouralMind",
    "Decision",
    "Device",
    "Entry",
    "Environment",
    "Events",
    "FixedScheduler",
    "Memory",
    "MemoryStream",
    "Mind",
    "MockMind",
    "ModelMind",
    "Occupant",
    "Persona",
    "Population",
    "Room",
    "Scheduler",
    "SignalResponse",
    "Situation",
    "Step",
    "SurveyScheduler",
    "cvrmse",
    "kl_divergence",
    "ks_statistic",
    "list_memories",
    "list_schedulers",
    "list_strata",
    "mbe",
    "mind_for",
    "register_memory",
    "register_scheduler",
    "register_stratum",
    "report",
    "simulate",
]
