"""Recipes: TOML files that say how a model is made, and the data folders that they draw on."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from cslt.errors import InputError

SHIPPED = Path(__file__).parents[2] / "configs"


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


Kind = TypeVar("Kind", bound=Settings)


@dataclass(frozen=True)
class Recipe:
    path: Path
    makes: str
    fields: dict[str, Any]

    @classmethod
    def read(cls, name_or_path: str | Path) -> "Recipe":
        shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.toml"))}
        path = shipped.get(str(name_or_path), Path(name_or_path))
        try:
            fields = tomllib.loads(path.read_text("utf-8-sig"))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}; the shipped recipes are {', '.join(shipped)}") from error
        except ValueError as error:
            raise InputError(f"{path}: not TOML ({error})") from error
        if base := fields.pop("based_on", None):
            inherited = cls.read(base)
            fields = {"makes": inherited.makes} | inherited.fields | fields
        return cls(path, str(fields.pop("makes", "")), fields)

    def settings(self, kind: type[Kind]) -> Kind:
        try:
            return kind.model_validate(self.fields)
        except ValidationError as error:
            [first, *_] = error.errors()
            place = ".".join(map(str, first["loc"]))
            raise InputError(": ".join(filter(None, [str(self.path), place, first["msg"]]))) from None


@dataclass(frozen=True)
class DataFolders:
    folders: Sequence[Path]

    def find(self, name: str) -> Path:
        for folder in self.folders:
            if (folder / name).exists():
                return folder / name
        raise InputError(f"{name}: not found in {' or '.join(map(str, self.folders))}")
