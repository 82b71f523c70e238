"""Deriving a command's arguments, options and help from the public function that it runs."""

import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, get_args, get_origin

import click

from phqlab.core.errors import InputError
from phqlab.interface.signatures import Option, options_of


def command(group: click.Group, function: Callable[..., Any]) -> Callable[[Callable[..., None]], None]:
    """Add a command with the options of `function`, named after the decorated body, which gets them all."""
    declared = {name: each for name, each in options_of(function).items() if not each[1].python_only}
    defaults = {name: each.default for name, each in inspect.signature(function).parameters.items()}
    parameters = [_parameter(name, kind, option, defaults[name]) for name, (kind, option) in declared.items()]
    lists = [name for name, (_, option) in declared.items() if option.repeatable]
    dicts = [name for name, (kind, _) in declared.items() if _is_dict(kind)]

    def add(body: Callable[..., None]) -> None:
        def run(**given: Any) -> None:
            given |= {name: list(given[name]) or defaults[name] for name in lists}
            body(**given | {name: _pairs(given[name] or []) for name in dicts})

        name = body.__name__.removeprefix("_").replace("_", "-")
        summary = (function.__doc__ or "").partition("\n")[0]
        group.add_command(click.Command(name, callback=run, params=parameters, help=summary))

    return add


def _parameter(name: str, kind: Any, option: Option, default: object) -> click.Parameter:
    """One parameter as Click wants it: with the one type, of all that Python allows, that can be typed in."""
    types = _plain_types(kind)
    typed = click.Path(path_type=Path) if Path in types else types[0]
    required = option.required or default is inspect.Parameter.empty
    shared: dict[str, Any] = {"type": typed, "required": required}
    if not (required or option.repeatable):
        shared["default"] = default
    if option.argument:
        return click.Argument([name], nargs=-1 if option.repeatable else 1, help=option.help, **shared)
    flag = option.flag or f"--{name.replace('_', '-')}"
    if typed is bool and default is None:
        flag += f"/--no-{flag[2:]}"
    return click.Option(
        [flag, name],
        is_flag=typed is bool,
        multiple=option.repeatable,
        metavar=option.metavar,
        help=option.help + " Repeatable." * option.repeatable,
        show_default=default != "",
        **shared,
    )


def _plain_types(kind: Any) -> list[Any]:
    return [each for member in get_args(kind) for each in _plain_types(member)] or [kind]


def _is_dict(kind: Any) -> bool:
    return any(get_origin(first) is Mapping for first in get_args(kind)[:1])


def _pairs(given: list[str]) -> dict[str, str]:
    for each in given:
        if "=" not in each:
            raise InputError(f"'{each}' needs the form KEY=VALUE.")
    return dict(each.split("=", 1) for each in given)
