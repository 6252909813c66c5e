"""From a multiset that splits to melds on a table."""

from romme_env.engine.cards import RANKS
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array
from romme_env.engine.melds import Meld, Table, is_valid
from romme_env.engine.options import Options
from romme_env.engine.partition.answers import Solver
from romme_env.engine.partition.solver import find


@compiled
def arrange(solver: Solver, rules: Options, counts: Array, table: Table) -> None:
    """Lay exactly these cards, which must split. The melds' owners are left to the caller."""
    solved = solver.search.table
    table.size = solved.size if find(solver, rules, counts, counts, solver.search.counts) else 0
    for index in range(table.size):
        meld, source = table.melds[index], solved.melds[index]
        meld.is_run, meld.line = source.is_run, source.line
        meld.places, meld.wild = source.places, source.wild
    while _join_two_runs(rules, table):
        pass


@compiled
def _join_two_runs(rules: Options, table: Table) -> bool:
    for first in range(table.size):
        for second in range(table.size):
            if first != second and _append(rules, table.melds[first], table.melds[second]):
                table.size -= 1
                for index in range(second, table.size):
                    table.melds[index] = table.melds[index + 1]
                return True
    return False


@compiled
def _append(rules: Options, run: Meld, tail: Meld) -> bool:
    """Extend `run` by `tail` if that gives a valid run."""
    if not (run.is_run and tail.is_run and run.line == tail.line):
        return False
    shift = bits.lowest(run.places) + bits.count(run.places) - bits.lowest(tail.places)
    if shift != 0 and shift != RANKS:
        return False
    places, wild = run.places | tail.places << shift, run.wild | tail.wild << shift
    if not is_valid(rules, True, places, wild):
        return False
    run.places, run.wild = places, wild
    return True
