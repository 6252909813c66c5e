"""A study's file, and the changes that a caller makes to it."""

import os
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from agents.spec import parse_player, runs_of
from romme_env import InputError, load_rules
from romme_env.core.errors import unknown, validated
from romme_env.core.files import check_version, naming, read_toml
from romme_env.core.rounds import LARGEST_SEED
from romme_env.core.rules import DEFAULT_PRESET
from romme_lab.studies.questions import KINDS, Balance, Question, StrategyQuestion, Suggestion
from romme_lab.studies.questions.question import Strict

FILE_VERSION = 1
STRATEGY = "strategy"
_BUILT_IN = Path(__file__).parent / "builtin"
STUDIES = tuple(sorted(path.stem for path in _BUILT_IN.glob("*.toml")))


class _File(Strict):
    title: str | None = None
    seed: int = Field(0, ge=0, le=LARGEST_SEED)
    bot: str = "counter"
    agent: str = "pretrained"
    defaults: dict[str, Any] = {}
    questions: dict[str, dict[str, Any]] = Field(min_length=1)


class Plan(Strict):
    name: str
    title: str
    home: Path | None
    seed: int
    roles: dict[str, str]
    questions: dict[str, Question]

    @classmethod
    def load(
        cls, study: str | os.PathLike[str], strategy: str | os.PathLike[str] | None = None
    ) -> Self:
        """A built-in study's name, a TOML file, or "strategy" and the file of one."""
        if not isinstance(study, str | os.PathLike):
            raise InputError(f"a study is a name or a file, not {study!r:.60}")
        text = os.fspath(study)
        if text.strip().lower() == STRATEGY:
            return cls._of_strategy(strategy)
        if strategy is not None:
            raise InputError(f"only the study {STRATEGY!r} takes a further file")
        is_built_in = text.strip().lower() in STUDIES
        path = _BUILT_IN / f"{text.strip().lower()}.toml" if is_built_in else Path(text)
        if not (path.is_file() or text.lower().endswith(".toml")):
            raise InputError(
                f"{unknown('study', text, (*STUDIES, STRATEGY))} (A TOML file will do too.)"
            )
        home = Path() if is_built_in else path.parent
        with naming(text):
            values = read_toml(path)
            if "habit" in values:
                raise InputError(
                    f"this is a strategy; ask about it with `romme study {STRATEGY} FILE`"
                )
            check_version(values.pop("version", FILE_VERSION), FILE_VERSION)
            file = validated(_File, values)
            keys = {key: None for kind in KINDS.values() for key in kind.model_fields}
            if strays := file.defaults.keys() - keys:
                raise unknown("key of [defaults]", min(strays), keys)
            questions = {}
            for name, written in file.questions.items():
                with naming(f"question {name!r}"):
                    questions[name] = question = _question(written, file.defaults, home)
                if "bot" in file.model_fields_set:
                    questions[name] = question.with_scripted_defaults()
            roles = {"bot": _beside(home, file.bot), "agent": _beside(home, file.agent)}
        return cls(
            name=path.stem,
            title=file.title or path.stem,
            home=home,
            seed=file.seed,
            roles=roles,
            questions=questions,
        )

    @classmethod
    def _of_strategy(cls, file: str | os.PathLike[str] | None) -> Self:
        if not isinstance(file, str | os.PathLike):
            raise InputError(f"name the strategy's file: romme study {STRATEGY} FILE.toml")
        name = Path(os.fspath(file)).name
        keys = {"strategy": os.fspath(file), "title": f"What does {name} gain or cost?"}
        question = validated(StrategyQuestion, keys | {"free_table_share": 0.25})
        return cls(
            name=f"{STRATEGY}-{Path(name.partition(':')[0]).stem}",
            title=f"The strategy {name}",
            home=None,
            seed=0,
            roles={role: _File.model_fields[role].default for role in ("bot", "agent")},
            questions={STRATEGY: question},
        )

    def chosen(self, only: Sequence[str]) -> dict[str, Question]:
        if strays := set(only) - self.questions.keys():
            raise unknown("question", min(strays), self.questions)
        return {name: one for name, one in self.questions.items() if name in only or not only}


def changed(questions: dict[str, Question], changes: dict[str, Any]) -> dict[str, Question]:
    """Each question takes the keys that its kind has."""
    for key in changes:
        if not any(key in type(question).model_fields for question in questions.values()):
            raise InputError(f"{key} means nothing to any question of this study")
    if changes.keys() & {"rules", "sweep"}:
        questions = _with_one_balance(questions)
    result = {}
    for name, question in questions.items():
        kind = type(question)
        own = {key: value for key, value in changes.items() if key in kind.model_fields}
        given = question.model_dump(exclude_unset=True)
        result[name] = validated(kind, given | own)
    return result


def seatable(
    questions: dict[str, Question], are_named: bool
) -> tuple[dict[str, Question], list[str]]:
    """For table sizes that the caller gave: without the rulesets that allow none, and those.

    Rulesets that the caller named too must allow each size.
    """
    result, refusals = {}, dict[str, InputError]()
    for name, question in questions.items():
        allowed = []
        for rules, size in product(question.rules, question.players):
            try:
                load_rules(rules, **question.options).seats(size)
                allowed.append(rules)
            except InputError as refusal:
                if are_named:
                    raise
                refusals[rules] = refusal
        if allowed:
            result[name] = question.model_copy(update={"rules": list(dict.fromkeys(allowed))})
    if not result:
        raise next(iter(refusals.values()))
    played = {rules for question in result.values() for rules in question.rules}
    return result, [rules for rules in refusals if rules not in played]


def suggesting(questions: dict[str, Question], metric: str) -> dict[str, Question]:
    """In place of the questions of balance, at the tables of the one that is left of them."""
    balances = [one for one in _with_one_balance(questions).values() if isinstance(one, Balance)]
    if not balances:
        raise InputError("only a study of balance can suggest a change")
    title = (
        f"Which single change does most {'against' if metric == 'stalling' else 'for'} {metric}?"
    )
    given = balances[0].model_dump(exclude_unset=True, exclude={"ladder"})
    given |= {"metric": metric, "title": title}
    return {"suggestion": validated(Suggestion, given)}


def _with_one_balance(questions: dict[str, Question]) -> dict[str, Question]:
    """Questions of balance differ in their rules alone, so new rules leave one of them."""
    names = [name for name, question in questions.items() if isinstance(question, Balance)]
    if len(names) < 2:
        return questions
    blank: dict[str, Any] = {"title": None, "note": "", "rules": [DEFAULT_PRESET], "sweep": {}}
    others = {name: question for name, question in questions.items() if name not in names}
    return {"balance": questions[names[0]].model_copy(update=blank)} | others


def _question(written: dict[str, Any], defaults: dict[str, Any], home: Path) -> Question:
    kind = written.pop("kind", "comparison")
    if not isinstance(kind, str) or kind not in KINDS:
        raise unknown("kind", kind, KINDS)
    shared = {key: value for key, value in defaults.items() if key in KINDS[kind].model_fields}
    question = validated(KINDS[kind], shared | written)
    return question.model_copy(update={"rules": list(_from(home, question.rules))})


def _beside(home: Path, player: str) -> str:
    """With paths that count from the current folder."""
    return "+".join(parse_player(run, home).name for run in runs_of(player))


def _from(home: Path, rules: list[str]) -> Iterable[str]:
    """A file's paths count from its own folder, and presets are no paths."""
    return (os.fspath(home / name) if name.lower().endswith(".toml") else name for name in rules)
