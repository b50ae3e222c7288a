"""The system survives the simulator, and the simulator notices when it shouldn't."""

from dataclasses import replace

import msgspec
import pytest

from runebus_contracts import ledger
from runebus_domain.gacha import reactions
from simulator.campaign import Tally
from simulator.run import simulate
from simulator.system import installed_system
from simulator.world import Options


def tally_of(runs, options=None):
    tally = Tally()
    for seed in range(runs):
        tally.add(simulate(seed, options))
    return tally


def caught(words, options=None, system=None):
    """The first run that fails in this way."""
    for seed in range(300):
        run = simulate(seed, options, system=system)
        if any(words in failure for failure in run.failures):
            return run
    pytest.fail(f"no run failed with {words!r}")


def test_no_command_or_rune_is_lost_or_doubled_and_no_saga_sticks():
    tally = tally_of(150)
    assert tally.failures == {}
    faults = ["rollback", "command duplicated", "command dropped", "command delayed", "reply dropped"]
    for role in ("worker", "reactor"):
        faults += [f"{role} {what}" for what in ("skips", "gets a rival", "crashes", "pauses")]
    paths = [f"match: match_finished {game}" for game in ("army", "elementar", "tcg")]
    paths += ["album: pull_delivered", "album: order_cancelled", "album: cards_sold", "album: card_upgraded"]
    paths += [
        "pairing: pairing_settled ladder with stakes",
        "pairing: pairing_failed",
        "pairing: match_voided",
    ]
    paths += ["match: match_aborted", "match: match_timed_out", "profile: ticket_closed cancelled"]
    seen = [*tally.faults, *tally.paths]
    assert [wanted for wanted in faults + paths if not any(name.startswith(wanted) for name in seen)] == []


def test_a_store_that_loses_acknowledged_writes_whole_keeps_its_books():
    tally = tally_of(40, Options(rollbacks="recent"))
    assert tally.failures == {}
    assert tally.totals["acknowledgements rolled back"] > 0


def test_a_loss_of_acknowledged_writes_that_a_reactor_does_not_notice_leaves_a_saga_stuck():
    caught("stuck", Options(rollbacks="unnoticed"))


@pytest.mark.parametrize(("check", "words"), [("token", "stale:"), ("order", "lost:"), ("seen", "doubled:")])
def test_without_any_one_check_of_the_commit_a_run_fails_and_its_seed_repeats_that(check, words):
    options = Options(without=(check,))
    run = caught(words, options)
    again = simulate(run.seed, options, tracing=True)
    assert (again.failures, again.fingerprint) == (run.failures, run.fingerprint)
    assert simulate(run.seed).failures == []


def with_reaction(original, planted):
    system = installed_system()
    assert any(each.reaction is original for each in system.reactors)
    swapped = [
        replace(each, reaction=planted) if each.reaction is original else each for each in system.reactors
    ]
    return replace(system, reactors=swapped)


def test_a_reactor_that_makes_a_new_id_each_time_is_caught_charging_twice():
    ids = iter(range(10**9))

    def to_wallet(record):
        return [msgspec.structs.replace(send, id=f"n{next(ids)}") for send in reactions.to_wallet(record)]

    caught("so the wallet should show", system=with_reaction(reactions.to_wallet, to_wallet))


def test_a_reactor_that_ignores_a_declined_debit_is_caught_leaving_the_order_open():
    def to_album(record):
        return reactions.to_album(record) if record.events[-1]["type"] != "debit_declined" else ()

    caught("neither paid nor cancelled", system=with_reaction(reactions.to_album, to_album))


def test_a_decider_that_pays_a_rune_too_many_is_caught():
    system = installed_system()
    wallet = system.deciders[ledger.KIND]

    class Generous:
        def __getattr__(self, name):
            return getattr(wallet, name)

        def decide(self, state, command, context):
            if isinstance(command, ledger.Credit) and command.purpose == ledger.Purpose.PAYOUT:
                command = msgspec.structs.replace(command, amount=command.amount + 1)
            return wallet.decide(state, command, context)

    caught("it holds -1 runes", system=replace(system, deciders={**system.deciders, ledger.KIND: Generous()}))
