"""Tournaments in the terminal."""

from runebus.extension.cli import moment, say, say_table
from runebus.features.tournaments.organising import amount_in_words, prize_in_words
from runebus_contracts.bundles import Names, in_words
from runebus_domain.tournaments.creation import FORMAT_NAMES
from runebus_domain.tournaments.viewer import BoardReport, EntrantPlacing, TournamentReport, TournamentSummary


def headline(summary: TournamentSummary) -> str:
    field = f"{summary.entrants:,} entrant{'' if summary.entrants == 1 else 's'}"
    return f"{summary.name} ({summary.game}, {FORMAT_NAMES[summary.format]}, {field}) {_stage(summary)}."


def _stage(summary: TournamentSummary) -> str:
    if summary.status == "cancelled":
        return f"was cancelled: {(summary.why_cancelled or '').rstrip('.')}"
    if summary.status == "finished":
        return "has finished"
    if summary.status == "running":
        return f"is in round {max(summary.round, 1)} of {summary.round_count}"
    if summary.starts_at is None:
        return "starts when it is full, or at `runebus tournament start`"
    return (
        f"{'is checking in, and ' * (summary.status == 'checking_in')}starts at {moment(summary.starts_at)}"
    )


def say_list(summaries: list[TournamentSummary]) -> None:
    if not summaries:
        return say("There are no tournaments. `runebus tournament create` makes one.")
    rows = [
        [
            *(
                each.id,
                each.name,
                each.game,
                each.format,
                each.status.replace("_", " "),
                f"{each.entrants:,}",
            ),
            "when full" if each.starts_at is None else moment(each.starts_at),
        ]
        for each in summaries
    ]
    return say_table(["Id", "Name", "Game", "Format", "Status", "Entrants", "Start"], rows)


def say_report(report: TournamentReport, round: int, names: Names) -> None:
    say(headline(report))
    if report.fee:
        shares = ", ".join(f"{each}%" for each in report.shares)
        fee, pool = (amount_in_words(each, report.currency, names) for each in (report.fee, report.pool))
        say(f"The fee is {fee}. The pool of {pool} is shared {shares}.")
    for place, bundle in enumerate(report.prizes, 1):
        say(f"Place {place} wins {in_words(bundle, names)}.")
    if report.next_edition:
        say(f"Its next edition is {report.next_edition}.")
    if report.standings:
        say("")
        headings = ["Rank", "Player", "Points", "Buchholz", "Sonneborn-Berger", "Note"]
        say_table(headings, [_placing(each, names) for each in report.standings])
    if round:
        say("")
        say(f"Round {round}")
        say_table(
            ["Board", "First", "Second", "Result", "Match"], list(map(_board, report.rounds[round - 1]))
        )


def _placing(placing: EntrantPlacing, names: Names) -> list[str]:
    note = (
        f"wins {prize_in_words(placing.prize, names)}"
        if placing.prize
        else (placing.left or "").replace("_", " ")
    )
    figures = (placing.points, placing.buchholz, placing.sonneborn_berger)
    return [str(placing.rank), placing.player, *map(str, figures), note]


def _board(board: BoardReport) -> list[str]:
    words = "" if board.outcome == "played" else board.outcome.replace("_", " ")
    result = f"{'-'.join(map(str, board.points or ()))} {words}".strip()
    return [str(board.board), *(*board.players, "")[:2], result, board.match or ""]
