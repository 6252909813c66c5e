"""Typed results, and the plain data that `--json` and the documented functions give."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from agents.evaluation.runner import Ending
from agents.statistics import Estimate
from romme_lab.common.output import to_json
from romme_lab.common.tabular import Data, Results

Arguments = ParamSpec("Arguments")

IF_SET = {"if_set": True}  # a field's metadata: its key is left out where it is None


@dataclass(frozen=True, kw_only=True)
class Measurement(ABC):
    """`about` holds the keys that every result starts with."""

    about: dict[str, Any]
    ending: Ending

    def as_data(self) -> dict[str, Any]:
        own, cause = _plain(self), self.ending.cause
        del own["about"], own["ending"]
        status = {"complete": False, "stopped": cause} if cause else {"complete": True}
        return self.about | status | own

    @staticmethod
    @abstractmethod
    def rows_in(data: Data) -> Iterable[Data]:
        """Those of its table, from its plain data."""

    def checked(self) -> Results:
        """As plain data. If anything is missing, it raises the cause with that as its `result`."""
        data = Results(self.as_data(), self.rows_in)
        self.ending.check(data)
        return data


Result = TypeVar("Result", bound=Measurement)


def as_plain_data(
    measure: Callable[Arguments, Measurement], name: str
) -> Callable[Arguments, Results]:
    """The function as users call it."""

    @wraps(measure, assigned=("__doc__", "__module__"))
    def plainly(*arguments: Arguments.args, **named: Arguments.kwargs) -> Results:
        return measure(*arguments, **named).checked()

    plainly.__name__ = plainly.__qualname__ = name
    return plainly


def present(result: Result, as_json: bool, print_for_people: Callable[[Result], None]) -> None:
    """How a command ends: it prints what there is, and then fails if that is not all."""
    if as_json:
        print(to_json(result.as_data()))
    else:
        if result.ending.cause:
            print(f"This result is incomplete: {result.ending.cause}\n")
        print_for_people(result)
    conclude(result.ending)


def conclude(ending: Ending) -> None:
    if isinstance(ending.stop, KeyboardInterrupt):  # which ends a command without a word
        print(f"romme: {ending.cause}", file=sys.stderr)
    ending.check()


def _plain(value: Any) -> Any:
    """An estimate `x` becomes the keys `x` and `x_ci`."""
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, Ending) or not is_dataclass(value):
        return value
    data: dict[str, Any] = {}
    for one in fields(value):
        part = getattr(value, one.name)
        if isinstance(part, Estimate):
            data |= part.named(one.name)
        elif isinstance(part, Measurement):
            data[one.name] = part.as_data()
        elif part is not None or one.metadata != IF_SET:
            data[one.name] = _plain(part)
    return data
