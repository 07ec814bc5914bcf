"""Start an agent in a folder, with the prompt on standard input and within limits."""

from tieout.agents.model import Agent, AgentRun, Endpoint, Seal
from tieout.agents.programs import installation
from tieout.agents.start import PRESETS, is_config_file, parse_agent, require_agent, run_agent

__all__ = [
    "PRESETS",
    "Agent",
    "AgentRun",
    "Endpoint",
    "Seal",
    "installation",
    "is_config_file",
    "parse_agent",
    "require_agent",
    "run_agent",
]
