from runebus.cli.context import CliContext, run
from runebus.cli.flags.common import By, Json, Why, operator
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags
from runebus.cli.hooks import AbortNote, hooks_called
from runebus.cli.output.printing import say, say_json
from runebus.extension.actions import Fields
from runebus.gateway.actions.matches import ABORT
from runebus.host.deployment import find_deployment

GROUP = "Operate"


def abort(
    match: str, /, *, why: Why, by: By = None, json: Json = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """End a live match with no result, on record under your name. Any stakes are released.

    Parameters
    ----------
    match
        Its id, as in match.0.k3f9.
    """
    name = operator(by)

    async def work(context: CliContext) -> list[AbortNote]:
        # This fails at once if the match's game or its newer rules aren't installed.
        await context.store.matches.step_at(match)
        # Aborting is a way out for stranded matches.
        await context.client(leave_stranded=True)
        await context.act(ABORT, match, Fields(), by=name, why=why)
        services = [find_deployment().services[each] for each in context.services]
        return [await hook(context, match) for hook in hooks_called("after_abort", services)]

    notes = run(store, work)
    if json:
        say_json(
            {"match": match, "by": name}
            | {key: value for note in notes for key, value in note.fields.items()}
        )
    else:
        say(", and ".join([f"{match} is aborted", *(note.clause for note in notes if note.clause)]) + ".")
