"""The system survives the simulator, and the simulator notices when it shouldn't."""

from dataclasses import replace

import msgspec
import pytest

from runebus.bus.worker.worker import Worker
from runebus.extension import Aggregate
from runebus.host.deployment import Deployment, find_deployment
from runebus.testing.simulation.faults import RATES, FaultOptions
from runebus_contracts import ledger
from runebus_domain.gacha import reactions
from tools.simulator.campaign import ECONOMY, Tally
from tools.simulator.run import simulate


def tally_of(runs, options=None, deployment=None):
    tally = Tally()
    for seed in range(runs):
        tally.add(simulate(seed, options, deployment=deployment))
    return tally


def caught(words, options=None, deployment=None):
    """The first run that fails in this way."""
    for seed in range(300):
        run = simulate(seed, options, deployment=deployment)
        if any(words in failure for failure in run.failures):
            return run
    pytest.fail(f"no run failed with {words!r}")


def test_no_command_or_rune_is_lost_or_doubled_and_no_saga_sticks():
    tally = tally_of(150)
    assert tally.failures == {}
    assert (tally.missed(), Tally().missed()) == ([], list(ECONOMY))
    assert tally.totals["batches decided during a commit"] > 50
    faults = ["rollback", "command duplicated", "command dropped", "command delayed", "reply dropped"]
    for role in ("worker", "observer"):
        faults += [f"{role} {what}" for what in ("skips", "gets a rival", "crashes", "pauses")]
    paths = [f"match: match_finished {game}" for game in ("army", "elementar", "tcg")]
    paths += ["album: pull_delivered", "album: order_cancelled", "album: cards_sold", "album: card_upgraded"]
    paths += [
        "pairing: pairing_settled ladder with stakes",
        "wallet: currency_opened",
        "wallet: price_paid",
        "pairing: pairing_failed",
        "pairing: match_voided",
        "profile: match_assigned",
    ]
    paths += ["match: match_aborted", "match: match_timed_out", "profile: ticket_closed cancelled"]
    paths += [f"match: match_{each}" for each in ("aside_made", "draw_accepted", "draw_declined")]
    seen = [*tally.faults, *tally.paths]
    assert [wanted for wanted in faults + paths if not any(name.startswith(wanted) for name in seen)] == []


def test_a_deployment_without_the_shop_is_simulated_without_one():
    tally = tally_of(15, deployment=find_deployment(["gacha"]))
    assert tally.failures == {}
    assert {path.partition(":")[0] for path in tally.paths} & {"album", "pairing"} == {"pairing"}


def test_a_store_that_loses_acknowledged_writes_whole_keeps_its_books():
    tally = tally_of(40, FaultOptions(rollbacks="recent"))
    assert tally.failures == {}
    assert tally.totals["acknowledgements rolled back"] > 0


def test_a_loss_of_acknowledged_writes_that_a_reactor_does_not_notice_leaves_a_saga_stuck(monkeypatch):
    monkeypatch.setitem(RATES, "rollback", 0.15)
    caught("stuck", FaultOptions(rollbacks="unnoticed"))


@pytest.mark.parametrize(("check", "words"), [("token", "stale:"), ("order", "lost:"), ("seen", "doubled:")])
def test_without_any_one_check_of_the_commit_a_run_fails_and_its_seed_repeats_that(check, words):
    options = FaultOptions(without=(check,))
    run = caught(words, options)
    again = simulate(run.seed, options, tracing=True)
    assert (again.failures, again.fingerprint) == (run.failures, run.fingerprint)
    assert simulate(run.seed).failures == []


def test_a_worker_that_decides_on_a_wrong_state_only_during_a_commit_is_caught(monkeypatch):
    draft = Worker._draft

    def on_empty_states(worker, batch, first_outcomes, ahead):
        initial = worker._decider.initial
        wrong = {stream: msgspec.structs.replace(each, state=initial) for stream, each in ahead.items()}
        return draft(worker, batch, first_outcomes, wrong)

    monkeypatch.setattr(Worker, "_draft", on_empty_states)
    assert caught("").totals["batches decided during a commit"] > 0


def changed(name, **fields):
    services = find_deployment().services
    return Deployment({**services, name: replace(services[name], **fields)}.values())


def with_reaction(original, planted):
    reactors = find_deployment().services["gacha"].reactors
    assert any(each.reaction is original for each in reactors)
    swapped = [replace(each, reaction=planted) if each.reaction is original else each for each in reactors]
    return changed("gacha", reactors=swapped)


def test_a_reactor_that_makes_a_new_id_each_time_is_caught_charging_twice():
    ids = iter(range(10**9))

    def to_wallet(record):
        return [msgspec.structs.replace(send, id=f"n{next(ids)}") for send in reactions.from_album(record)]

    caught("so the wallet should show", deployment=with_reaction(reactions.from_album, to_wallet))


def test_a_reactor_that_ignores_a_declined_debit_is_caught_leaving_the_order_open():
    def to_album(record):
        return reactions.to_album(record) if record.events[-1]["type"] != "debit_declined" else ()

    caught("neither paid nor cancelled", deployment=with_reaction(reactions.to_album, to_album))


def test_a_decider_that_pays_a_rune_too_many_is_caught():
    wallet = find_deployment().aggregates[ledger.KIND].decider

    class Generous:
        def __getattr__(self, name):
            return getattr(wallet, name)

        def decide(self, state, command, context):
            if isinstance(command, ledger.Credit) and command.purpose == ledger.Purpose.PAYOUT:
                command = msgspec.structs.replace(command, amount=command.amount + 1)
            return wallet.decide(state, command, context)

    caught("it holds -1 runes", deployment=changed("ledger", aggregates=[Aggregate(Generous())]))
