"""The sections of an experiment file, each of which names a class and gives its settings."""

from dataclasses import dataclass
from typing import Any

from neuromod_controller.models import MODELS
from neuromod_core.errors import InputError, blaming
from neuromod_core.registry import Named, Registry
from neuromod_core.settings import merged, plain_key, validate
from neuromod_development.encodings import ENCODINGS
from neuromod_development.front_ends import FRONT_ENDS
from neuromod_evolution.engines import ENGINES
from neuromod_evolution.gym.foreign import GymTask
from neuromod_evolution.searches import SEARCHES
from sim_world.task import Task
from sim_world.tasks import TASKS


class _Tasks(Registry[Task]):
    """Our tasks, and other people's Gymnasium environments."""

    def find(self, name: str) -> type[Task]:
        return GymTask if plain_key(name) == GymTask.name else TASKS.find(name)


# Per section: the key that names its class, where that is looked up, and the default.
SECTIONS: dict[str, tuple[str, Registry[Any], str | None]] = {
    "task": ("name", _Tasks(TASKS.noun, Task, TASKS.package), None),
    "controller": ("model", MODELS, "ctrnn"),
    "front_end": ("name", FRONT_ENDS, "none"),
    "encoding": ("name", ENCODINGS, "direct"),
    "search": ("algorithm", SEARCHES, "ga"),
    "engine": ("name", ENGINES, "planar"),
}


@dataclass(frozen=True)
class Chosen[N: Named]:
    """A model, task, search or engine, with its checked settings."""

    kind: type[N]
    settings: Any


def as_section(section: str, given: Any) -> dict[str, Any]:
    """A section may be given by its name alone."""
    key = "base" if section == "robot" else SECTIONS[section][0]
    if isinstance(given, dict) or given is None:
        return merged({}, given or {})
    return {key: given}


def choose(section: str, given: Any, source: object) -> Chosen[Any]:
    key, registry, default = SECTIONS[section]
    settings = as_section(section, given)
    name = settings.pop(key, default)
    if not isinstance(name, str):
        raise InputError(f"{source}: {section}.{key}: give one of {', '.join(registry.names())}")
    with blaming(f"{source}: {section}.{key}"):
        kind = registry.find(name)
    if settings and not kind.settings_type().model_fields:
        raise InputError(
            f"{source}: {section}.{min(settings)}: '{name}' has no settings; "
            f"remove it, or set {section}.{key} to one of {', '.join(registry.names())}"
        )
    return Chosen(kind, validate(kind.settings_type(), settings, source, section))
