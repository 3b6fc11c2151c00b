"""Configs from files, mappings and keywords. C reads and checks them all, as YAML."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from dendex._job import call
from dendex._library import CONFIGS, PathLike, Pointer, lib, to_c

Config = PathLike | Mapping[str, Any]


def examples() -> list[str]:
    """The names of the configs that ship with dendex."""
    return sorted(
        path.relative_to(CONFIGS).with_suffix("").as_posix() for path in CONFIGS.rglob("*.yaml")
    )


def example(name: str) -> Path:
    """The path of a shipped config, as in `example("table1")`."""
    if name.removesuffix(".yaml") not in examples():
        raise ValueError(f"there is no example {name!r}; choose from {', '.join(examples())}")
    return CONFIGS / f"{name.removesuffix('.yaml')}.yaml"


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if isinstance(value, np.floating):
        # By its digits, so that a float32's 0.1 is 0.1.
        return float(str(value))
    if isinstance(value, np.generic):
        return value.item()
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        return _plain(list(array) if array.ndim else array[()])
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"a config cannot hold a {type(value).__name__}")


def as_yaml(value: object) -> str:
    """JSON is YAML, but for some characters that YAML refuses or takes for line breaks."""
    text = json.dumps(_plain(value), ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", text)


def assignments(settings: Mapping[str, Any], section: str = "") -> list[bytes]:
    """As `--set` takes them, with one for each key of a section."""
    made = []
    for key, value in settings.items():
        if isinstance(value, Mapping) and not section and "." not in key and key != "sweep":
            made += assignments(value, f"{key}.")
        else:
            made.append(to_c(f"{section}{key}={as_yaml(value)}"))
    return made


def apply_settings(config: Pointer, settings: Mapping[str, Any]) -> Pointer:
    for assignment in assignments(settings):
        call(lib.dendex_config_set, config, assignment)
    return config


def open_config(config: Config, settings: Mapping[str, Any]) -> Pointer:
    free = lib.dendex_config_free
    if isinstance(config, Mapping):
        opened = call(lib.dendex_config_parse, to_c(as_yaml(config)), b"config", free=free)
    else:
        opened = call(lib.dendex_config_read, to_c(config), free=free)
    return apply_settings(opened, settings)
