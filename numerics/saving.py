"""Models as versioned JSON, with every number an exact string."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from .chains import MarkovChain
from .models import MDP, FiniteHorizonMDP, RandomReward
from .pomdp import POMDP
from .rationals import ModelError

Model: TypeAlias = MDP | FiniteHorizonMDP | MarkovChain | POMDP
Loaded = TypeVar("Loaded")

FORMAT, VERSION = "bellcheck-model", 1


def model_to_data(model: Model) -> dict[str, Any]:
    match model:
        case MDP():
            return {"kind": "mdp", **model.as_lists()}
        case FiniteHorizonMDP():
            stages = [model_to_data(stage) for stage in model.stages]
            return {"kind": "finite-horizon", "stages": stages, "final": model.final.tolist()}
        case MarkovChain():
            return {"kind": "chain", "transition": model.transition.tolist()}
        case POMDP():
            hidden = model_to_data(model.mdp)
            return {"kind": "pomdp", "mdp": hidden, "emission": model.emission.tolist()}
    raise ModelError(f"a {type(model).__name__} is not a model")


def mdp_from_data(data: dict[str, Any]) -> MDP:
    reward = data["reward"]
    reward = RandomReward(**reward) if isinstance(reward, dict) else reward
    rest = (data[key] for key in ("discount", "start", "terminal", "available"))
    return MDP(data["transition"], reward, *rest)


def model_from_data(data: dict[str, Any]) -> Model:
    match data["kind"]:
        case "mdp":
            return mdp_from_data(data)
        case "finite-horizon":
            return FiniteHorizonMDP(list(map(mdp_from_data, data["stages"])), data["final"])
        case "chain":
            return MarkovChain(data["transition"])
        case "pomdp":
            return POMDP(mdp_from_data(data["mdp"]), data["emission"])
    raise ModelError(f"there is no kind of model {data['kind']!r}")


def save_model(model: Model, path: str | Path) -> None:
    write_versioned(path, FORMAT, VERSION, model_to_data(model))


def load_model(path: str | Path) -> Model:
    return read_versioned(path, FORMAT, VERSION, model_from_data)


def write_versioned(path: str | Path, form: str, version: int, data: dict[str, Any]) -> None:
    """Write JSON atomically: a reader sees the old file or the new one, never a part."""
    target = Path(path).resolve()
    text = json.dumps({"format": form, "version": version, **data}, default=str)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, target.name)
        with draft.open("w", encoding="utf-8") as file:
            file.write(text + "\n")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


def read_versioned(
    path: str | Path, form: str, version: int, build: Callable[[dict[str, Any]], Loaded]
) -> Loaded:
    try:
        data = json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError) as error:
        raise ModelError(f"{path} is not JSON: {error}") from None
    if not isinstance(data, dict) or data.get("format") != form:
        raise ModelError(f"{path} is not a {form} file")
    if data.get("version") != version:
        raise ModelError(
            f"{path} has format version {data.get('version')!r}; this bellcheck reads {version}"
        )
    try:
        return build(data)
    except KeyError as error:
        raise ModelError(f"{path} lacks the field {error}") from None
    except (TypeError, ValueError) as error:
        raise ModelError(f"{path}: {error}") from None
