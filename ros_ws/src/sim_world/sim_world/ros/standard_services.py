"""The services of `simulation_interfaces`, by which ROS tools control any simulator."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from simulation_interfaces import srv
from simulation_interfaces.msg import Result, SimulationState, SimulatorFeatures

from neuromod_core.errors import InputError

if TYPE_CHECKING:
    from sim_world.ros.world_node import WorldNode

MOST_STEPS = 100_000  # in one call, during which the node does nothing else
_UNSUPPORTED, _OK, _FAILED = 0, 1, 4  # of `Result`, whose names for them differ between releases
_FEATURES = (
    "SIMULATION_RESET",
    "SIMULATION_RESET_STATE",
    "SIMULATION_STATE_GETTING",
    "SIMULATION_STATE_SETTING",
    "SIMULATION_STATE_PAUSE",
    "STEP_SIMULATION_SINGLE",
    "STEP_SIMULATION_MULTIPLE",
)


def offer_standard_services(world: "WorldNode") -> None:
    """A reset leaves the clock running on, and stopping is a pause and a reset."""

    def features(request: Any, response: Any) -> Any:
        response.features.features = [getattr(SimulatorFeatures, name) for name in _FEATURES]
        return response

    def reset(request: Any, response: Any) -> int:
        if request.scope != request.SCOPE_DEFAULT and not request.scope & request.SCOPE_STATE:
            return _UNSUPPORTED
        world.reset()
        return _OK

    def step(request: Any, response: Any) -> int:
        if request.steps > MOST_STEPS:
            raise InputError(f"steps: at most {MOST_STEPS:,} in one call")
        for _ in range(request.steps):
            world.step()
        return _OK

    def get_state(request: Any, response: Any) -> int:
        held = SimulationState.STATE_PAUSED if world.stage.steps else SimulationState.STATE_STOPPED
        response.state.state = held if world.paused else SimulationState.STATE_PLAYING
        return _OK

    def set_state(request: Any, response: Any) -> int:
        state = request.state.state
        if state >= SimulationState.STATE_QUITTING:
            return _UNSUPPORTED
        world.pause(state != SimulationState.STATE_PLAYING)
        if state == SimulationState.STATE_STOPPED:
            world.reset()
        return _OK

    world.create_service(srv.GetSimulatorFeatures, "get_simulator_features", features)
    world.create_service(srv.ResetSimulation, "reset_simulation", _with_result(reset))
    world.create_service(srv.StepSimulation, "step_simulation", _with_result(step))
    world.create_service(srv.GetSimulationState, "get_simulation_state", _with_result(get_state))
    world.create_service(srv.SetSimulationState, "set_simulation_state", _with_result(set_state))


def _with_result(act: Callable[[Any, Any], int]) -> Callable[[Any, Any], Any]:
    def serve(request: Any, response: Any) -> Any:
        try:
            response.result = Result(result=act(request, response))
        except InputError as error:
            response.result = Result(result=_FAILED, error_message=str(error))
        return response

    return serve
