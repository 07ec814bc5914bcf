"""Describe the interface of whichever tieout is imported, as data."""

import argparse
import importlib
import inspect
from pathlib import Path

import yaml
from msgspec import NODEFAULT

import tieout
from tieout.cli.main import COMMANDS

ROOT = Path(tieout.__file__).parents[2]


def flags():
    """By `COMMAND FLAG`, or `COMMAND N` for the Nth positional argument."""
    found = {}
    for name in COMMANDS:
        parser = argparse.ArgumentParser(add_help=False)
        importlib.import_module(f"tieout.cli.{name}").configure(parser)
        found |= _arguments(name, parser)
    return found


def _arguments(command, parser):
    found, position = {}, 0
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                found |= _arguments(f"{command} {name}", inner)
        elif not isinstance(action, argparse._HelpAction):
            position += not action.option_strings
            said = {"nargs": action.nargs, "default": str(action.default), "required": action.required}
            said |= {
                "repeats": isinstance(action, argparse._AppendAction),
                "choices": [*(action.choices or ())],
            }
            found |= {f"{command} {name}": said for name in action.option_strings or [position]}
    return found


def python():
    """Each public name with its parameters, and each public attribute of the classes."""
    found = {}
    for module in (tieout, importlib.import_module("tieout.contract")):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            is_own = getattr(value, "__module__", "").startswith("tieout") and callable(value)
            found[path] = _parameters(value) if is_own and value is not tieout.TieoutError else []
            if is_own and inspect.isclass(value):
                found |= {f"{path}.{each}": [] for each in dir(value) if not each.startswith("_")}
    return found


def _parameters(function):
    if names := getattr(function, "__struct_fields__", None):  # `signature` would evaluate lazy annotations.
        defaults = dict(zip(reversed(names), reversed(function.__struct_defaults__), strict=False))
        optional = {name: repr(value) for name, value in defaults.items() if value is not NODEFAULT}
        return [
            [
                name,
                "POSITIONAL_OR_KEYWORD" if name in function.__match_args__ else "KEYWORD_ONLY",
                optional.get(name),
            ]
            for name in names
        ]
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(function).parameters.values()
    ]


def integrations():
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    found = {f"action {kind}": list(action[kind]) for kind in ("inputs", "outputs")}
    return found | {"pre-commit": [hook["id"] for hook in hooks]}


def json_keys(value, path=""):
    """Each path to a value, with its type: `.findings[].before.line: number`."""
    if isinstance(value, dict):
        return {found for key, inner in value.items() for found in json_keys(inner, f"{path}.{key}")}
    if isinstance(value, list):
        return {path, *(found for inner in value for found in json_keys(inner, f"{path}[]"))}
    kind = {bool: "boolean", int: "number", float: "number", str: "string"}.get(type(value))
    return {f"{path}: {kind}" if kind else path}
