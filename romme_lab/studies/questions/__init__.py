"""The kinds of question that a study can ask."""

from romme_lab.studies.questions.balance import Balance
from romme_lab.studies.questions.behaviour import Behaviour
from romme_lab.studies.questions.cards import Cards
from romme_lab.studies.questions.comparison import Comparison
from romme_lab.studies.questions.question import Question
from romme_lab.studies.questions.strategy import StrategyQuestion
from romme_lab.studies.questions.suggestion import Suggestion
from romme_lab.studies.questions.thumb import Thumb

KINDS: dict[str, type[Question]] = {
    one.kind: one
    for one in (Comparison, Cards, Behaviour, Balance, Thumb, Suggestion, StrategyQuestion)
}
