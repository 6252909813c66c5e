"""Reviews of finished rounds, made in the background while the page asks how far they are."""

from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any

from romme_env import InputError
from romme_lab.common.languages import speaking
from romme_lab.review import review
from romme_lab.review.report import review_in_words


class Reviews:
    def __init__(self, adviser: str, language: str) -> None:
        self._adviser, self._language = adviser, language
        self._thread = ThreadPoolExecutor(1)
        self._round, self._share = 0, 0.0
        self._work: Future[dict[str, Any]] | None = None

    def has_begun(self, round: int) -> bool:
        return self._round == round

    def begin(self, record: dict[str, Any], round: int, player: int, is_match: bool) -> None:
        """Gives up any earlier one. `round` counts from 1."""

        def progress(done: int, planned: int) -> None:
            if self._round != round:
                raise CancelledError
            self._share = done / planned

        def work() -> dict[str, Any]:
            with speaking(self._language):
                try:
                    found = review(
                        record, self._adviser, seat=player, round=round, progress=progress
                    )
                except InputError as error:
                    return {"refusal": str(error)}
                return {"review": review_in_words(found, is_match)}

        self._round, self._share = round, 0.0
        self._work = self._thread.submit(work)

    def report(self) -> dict[str, Any]:
        assert self._work is not None
        return self._work.result() if self._work.done() else {"share": self._share}

    def close(self) -> None:
        self._round = 0
        self._thread.shutdown()
