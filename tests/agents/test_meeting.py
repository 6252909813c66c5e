"""How the ranks of torchrun meet and part, on a made-up network."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from torch.distributed import HashStore, PrefixStore

from agents import meeting, ranks
from agents.evaluation.runner import Evaluator
from romme_lab.studies.runner import CellRunner

INTERFACES = {"127.0.0.1": "lo", "10.0.0.1": "eth"}


@pytest.mark.parametrize(
    ("master", "is_local", "other_rank", "chosen", "expected"),
    [
        ("own-name", True, "127.0.0.1", None, "lo"),  # torchrun without --master-port
        ("own-name", True, "127.0.0.1", "ib", "lo"),
        ("own-name", False, "10.0.0.1", None, "lo"),  # two nodes on one machine
        ("own-name", False, "10.0.0.2", None, "eth"),
        ("own-name-on-debian", False, "10.0.0.2", None, "eth"),
        ("own-name", False, "10.0.0.2", "ib", "ib"),
    ],
)
def test_loopback_serves_one_machine_and_the_route_to_the_others_several(
    monkeypatch, master, is_local, other_rank, chosen, expected
):
    def address_towards(host):
        return "127.0.0.1" if host in ("127.0.0.1", "own-name-on-debian") else "10.0.0.1"

    PrefixStore("0.0", store := HashStore()).set("address.1", other_rank)
    variables = {"MASTER_ADDR": master, "TORCHELASTIC_RESTART_COUNT": "0"}
    for name, value in (variables | {"GLOO_SOCKET_IFNAME": chosen or ""}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(meeting, "_meetings", iter([0]))
    monkeypatch.setattr(meeting, "_store_at", lambda host, rank: store)
    monkeypatch.setattr(meeting, "_address_towards", address_towards)
    monkeypatch.setattr(meeting, "interface_of", INTERFACES.get)
    assert meeting.under_torchrun(0, 2, is_local)[1] == expected


def test_a_rank_that_fails_stays_until_the_first_has_finished():
    store = HashStore()

    def fail():
        with meeting.first_rank_finishing(store, 1):
            raise KeyError

    with ThreadPoolExecutor() as threads:
        with meeting.first_rank_finishing(store, 0):
            assert wait([second := threads.submit(fail)], 0.2).not_done
        assert isinstance(second.exception(30), KeyError)


def test_a_study_that_was_stopped_on_one_rank_talks_to_no_other(monkeypatch):
    monkeypatch.setattr(ranks, "once", lambda _: pytest.fail("the others are still playing"))
    evaluator = Evaluator()
    evaluator.ending.stop = KeyboardInterrupt()
    assert CellRunner(evaluator, None, None).play([]) == {}
