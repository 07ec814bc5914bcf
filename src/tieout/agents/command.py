"""Any command. Its standard output is its answer."""

from tieout.agents.model import Agent, Answer, Options

PROGRAM = ""
INSTALL = ""
CONFIG_FILES = ()


def prepare(agent: Agent, options: Options) -> tuple[list[str], dict[str, str]]:
    return list(agent.command), {}


def read(stdout: str, options: Options) -> Answer:
    return Answer(text=stdout)
