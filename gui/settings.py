"""Typed access to settings.ini. Each module declares the `Setting` constants that it uses."""

from dataclasses import dataclass
from typing import Any, Literal, cast

import msgspec
from PySide6.QtCore import QByteArray, QObject, QSettings

from dragoman.core.common.directories import get_data_directory


@dataclass(frozen=True)
class Setting[T]:
    """A stored value. `key` and `encoding` are part of the file format and must not change."""

    key: str
    schema: Any  # A msgspec type, with its constraints. It may contain `Path`.
    default: T  # Used if the value is missing or invalid.
    encoding: Literal["json", "text", "binary"] = "json"


class Settings(QSettings):
    def __init__(self, parent: QObject | None = None) -> None:
        path = get_data_directory() / "settings.ini"
        super().__init__(str(path), QSettings.Format.IniFormat, parent)

    def read[T](self, setting: Setting[T]) -> T:
        stored = self.value(setting.key)
        if stored is None:
            return setting.default
        try:
            if setting.encoding == "json":
                value = msgspec.json.decode(str(stored), type=setting.schema, dec_hook=_decode_path)
            else:
                stored = stored.data() if isinstance(stored, QByteArray) else stored
                value = msgspec.convert(stored, setting.schema, dec_hook=_decode_path)
        except msgspec.DecodeError, UnicodeError:
            return setting.default
        return cast(T, value)

    def write[T](self, setting: Setting[T], value: T) -> None:
        match setting.encoding:
            case "json":
                self.setValue(setting.key, msgspec.json.encode(value, enc_hook=str).decode())
            case "text":
                self.setValue(setting.key, str(value))
            case "binary":
                self.setValue(setting.key, QByteArray(cast(bytes, value)))


def _decode_path(path_type: type, value: object) -> object:
    return path_type(value)  # msgspec reports a TypeError as a validation error.
