"""Reviews of finished rounds, made in the background while the page asks how far they are."""

from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any

from romme_env import InputError
from romme_lab.common.languages import speaking
from romme_lab.review import review
from romme_lab.review.report import review_in_words
from romme_lab.table.party import Party


class Reviews:
    def __init__(self, adviser: str) -> None:
        self._adviser, self._thread = adviser, ThreadPoolExecutor(1)
        self._by_round: dict[int, Future[dict[str, Any]]] = {}
        self._shares: dict[int, float] = {}

    def report(self, party: Party, round: int, language: str) -> dict[str, Any]:
        """The review of this round, counted from 1, or the share of it that is done."""
        if round not in self._by_round:
            record = party.record()
            work = self._thread.submit(self._review, record, party, round, language, self._shares)
            self._by_round[round] = work
        work = self._by_round[round]
        return work.result() if work.done() else {"share": self._shares.get(round, 0.0)}

    def forget(self) -> None:
        """Also gives up those that are under way."""
        self._by_round, self._shares = {}, {}

    def close(self) -> None:
        self.forget()
        self._thread.shutdown(cancel_futures=True)

    def _review(
        self,
        record: dict[str, Any],
        party: Party,
        round: int,
        language: str,
        shares: dict[int, float],
    ) -> dict[str, Any]:
        def progress(done: int, planned: int) -> None:
            if shares is not self._shares:
                raise CancelledError
            shares[round] = done / planned

        with speaking(language):
            try:
                found = review(
                    record, self._adviser, seat=party.you, round=round, progress=progress
                )
            except InputError as error:
                return {"refusal": str(error)}
            return {"review": review_in_words(found, party.is_match)}
