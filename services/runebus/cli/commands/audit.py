from typing import Annotated

import msgspec
from cyclopts import Parameter, validators

from runebus.bus.job import Bus
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import progress_bar, say, say_json
from runebus.host.deployment import find_deployment
from runebus.operations import audit as store_audit
from runebus_domain.kernel.text import Span

GROUP = "Inspect"


def audit(
    *,
    grace_seconds: Annotated[
        int, Parameter(env_var="RUNEBUS_GRACE_SECONDS", validator=validators.Number(gte=0))
    ] = store_audit.GRACE_SECONDS,
    json: bool = False,
    store: StoreFlags = DEFAULT_STORE,
) -> int:
    """Decide every stored command again, compare the events, and balance the books. Exits 1 on a difference.

    Parameters
    ----------
    grace_seconds
        How long a purchase or a settlement may wait for its next step before it counts as stuck.
    json
        Print the report as JSON.
    """

    async def work(bus: Bus) -> store_audit.Report:
        deployment = find_deployment()
        with progress_bar() as bar:
            task = bar.add_task("Auditing streams", total=None)
            return await store_audit.audit(
                bus.redis,
                deployment.deciders,
                lambda done, total: bar.update(task, completed=done, total=total),
                checks=[check() for check in deployment.checks],
                grace_seconds=grace_seconds,
                whole_store=True,
                without=deployment.without,
            )

    report = run(store, work)
    if json:
        say_json({"ok": not report.difference_count, **msgspec.structs.asdict(report)})
    else:
        _say_report(report)
    return 1 if report.difference_count else 0


def _say_report(report: store_audit.Report) -> None:
    for difference in report.differences:
        say([Span(difference.where, "bold red"), f": {difference.cause}"])
    say(f"Streams:                 {report.streams:,}")
    say(f"Commands decided again:  {report.redecided:,}")
    say(f"Folded only (old rules): {report.folded_only:,}")
    say(f"Log records:             {report.log_records:,}")
    say(f"Refusals (only read):    {report.refusals:,}")
    say(f"Commands undecided:      {report.undecided:,}")
    for name, figure in report.figures.items():
        say(f"{name.replace('_', ' ').capitalize() + ':':<24} {figure:,}")
    if report.left_out:
        say([Span(f"Not audited (left out):  {', '.join(report.left_out)}", "yellow")])
    say(
        [
            Span(
                f"Differences:             {report.difference_count:,}",
                "red" if report.differences else "green",
            )
        ]
    )
