"""Checked settings, and their errors as one line that names the file, the key and the remedy."""

from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    ValidationError,
    model_validator,
)
from pydantic_core import PydanticCustomError

from neuromod_core.errors import InputError, suggest


def problem_at(key: str, message: str) -> PydanticCustomError:
    """Return the error for a validator to raise about one key of its settings."""
    return PydanticCustomError("keyed", "{message}", {"key": key, "message": message})


def plain_key(key: object) -> str:
    return str(key).strip().lower().replace("-", "_")


def merged(base: dict[str, Any], changes: dict[Any, Any]) -> dict[str, Any]:
    """Return `base` with the changes made, section by section."""
    result = {plain_key(key): value for key, value in base.items()}
    for key, new in changes.items():
        old = result.get(plain_key(key))
        both_sections = isinstance(old, dict) and isinstance(new, dict)
        result[plain_key(key)] = merged(old, new) if both_sections else new  # type: ignore[arg-type]
    return result


def _alternatives(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


class Settings(BaseModel):
    """Immutable settings. The docstring under a key is its description for users."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        use_attribute_docstrings=True,
        validate_default=True,
        protected_namespaces=(),
    )

    @model_validator(mode="before")
    @classmethod
    def _as_people_type_it(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        tidy = {}
        for written, value in data.items():
            key = plain_key(written)
            if key not in cls.model_fields:
                raise problem_at(str(written), f"unknown key; {suggest(key, cls.model_fields)}")
            kinds = _alternatives(cls.model_fields[key].annotation)
            if isinstance(value, bool) and bool not in kinds:
                raise problem_at(key, f"expected a number or a name, got {str(value).lower()}")
            keywords = {str(w): w for k in kinds if get_origin(k) is Literal for w in get_args(k)}
            if keywords and isinstance(value, str):  # in any case; and "1" is the version 1
                value = keywords.get(word := value.strip().lower(), word)
            tidy[key] = value
        return tidy

    def as_data(self) -> dict[str, Any]:
        """Return every setting as plain data that `validate` takes back."""
        return self.model_dump(mode="json")


def validate[S: BaseModel](kind: type[S], data: Any, source: object, section: str = "") -> S:
    """Check `data`, found in the file `source` under the key `section`."""
    try:
        return kind.model_validate(data)
    except ValidationError as errors:
        error = errors.errors()[0]
        path = [section, *map(str, error["loc"]), error.get("ctx", {}).get("key", "")]
        message = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
        if error["type"] == "missing":
            message = "missing; add this key"
        elif error["type"] in ("model_type", "dict_type"):
            message = "should be a section of 'key: value' lines"
        elif error["type"] in ("tuple_type", "list_type") and error["input"] is not None:
            message = f"should be a list in [brackets], got {error['input']!r:.40}"
        elif error["type"] == "too_long":
            message = "should have at most {max_length:,} items".format(**error["ctx"])
        elif error["type"] not in ("keyed", "value_error"):
            message += f", got {error['input']!r:.40}"
            if error["input"] is None:
                message = "is empty; give it a value, or take the key out"
        place = ".".join(filter(None, path))
        raise InputError(f"{source}: {place + ': ' if place else ''}{message}") from None


def check_version(data: dict[str, Any], newest: int, source: object) -> None:
    """Refuse a file of a later format before its new keys are mistaken for typing errors."""
    version = data.get("version", newest)
    if isinstance(version, int) and version > newest:
        raise InputError(
            f"{source}: version: {version} is newer than this neuromod reads ({newest}); upgrade it"
        )


class Span(NamedTuple):
    """A figure that is drawn anew for each episode. Files give one number or [low, high]."""

    low: float
    high: float

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2


def _as_pair(value: Any) -> Any:
    pair = value if isinstance(value, list | tuple) else (value, value)
    if len(pair) != 2 or any(isinstance(end, bool | dict | list) for end in pair):
        raise ValueError("should be a number or [low, high]")
    try:
        return [float(end) for end in pair]
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"should be a number or [low, high], got {value!r:.40}") from None


def within(least: float, most: float) -> AfterValidator:
    """Bound a `Figure`, as in `Annotated[Figure, within(0, 1)]`."""

    def check(span: Span) -> Span:
        if not least <= span.low <= span.high <= most:
            raise ValueError(f"should be from {least:g} to {most:g}, the lower number first")
        return span

    return AfterValidator(check)


Figure = Annotated[
    Span,
    BeforeValidator(_as_pair),
    PlainSerializer(lambda span: span.low if span.low == span.high else list(span)),
]
