"""A run on Slurm: submit it or find it again, follow it, and do here what no node can do."""

import dataclasses
import signal

from mtgraph import digest
from mtgraph.config.validated import Config
from mtgraph.executors import execution, local, machine, scheduler, signals, trackers
from mtgraph.executors.machine import Hardware
from mtgraph.executors.observers import Observer
from mtgraph.executors.slurm import monitor, requests, submission
from mtgraph.executors.slurm.run_state import FORMAT, Board, Order
from mtgraph.executors.wrapper import RunContext
from mtgraph.history.outcome import INTERRUPTED, Outcome
from mtgraph.locks import wait_for_lock
from mtgraph.plan.graph import Task
from mtgraph.store.store import Store

_LOGIN_CORES = 4  # the node is everyone's
_GOES_ON = "The run goes on without this command. The same command follows it again"


def run_on_slurm(
    config: Config, tasks: list[Task], store: Store, observer: Observer, detach: bool
) -> list[Outcome]:
    """Tasks stay pending if the run goes on without this process."""
    graph = digest.of_value([[task.label, task.digest] for task in tasks])
    with execution.start_run(config, tasks, store, observer) as context:
        with wait_for_lock(store.lock(f"slurm-{graph[:32]}")):
            if found := _under_way(store, graph):
                board, order = found
                context = dataclasses.replace(context, record=board.record(order))
                _attach(board, order, config, observer)
            else:
                _recall_losses(tasks, store, observer)
                board, order = Board(context.record.folder), _order(config, tasks, graph, context)
                _submit(board, order, observer)

        outcomes = _follow(board, order, observer, detach) if order.requests else order.planned
        if any(o.state == "pending" and o.task.label in order.requests for o in outcomes):
            observer.announce(f"{_GOES_ON}, and `mtgraph cancel` ends it.")
            if held_back := board.held_back():
                observer.announce(
                    f"warning: until then, these are not submitted: {', '.join(held_back)}"
                )
            return outcomes
        outcomes = local.execute(outcomes, _login_node(), context)
        execution.share(outcomes, context)
    return outcomes


def _under_way(store: Store, graph: str) -> tuple[Board, Order] | None:
    for run in submission.active(store):
        board = submission.board_of(store, run)
        if (order := board.order()).graph == graph:
            if board.released.exists():
                return board, order
            submission.cancel(store, run)  # its command was killed half way through submitting
    return None


def _attach(board: Board, order: Order, config: Config, observer: Observer) -> None:
    observer.announce(f"Following the run {board.run}, which is under way")
    for section in ("slurm", "resources", "cache", "tracking"):
        if config.values.get(section) != order.about["config"].get(section):
            observer.announce(
                f"warning: its jobs keep the `{section}` settings that they were submitted with; "
                "to change those, `mtgraph cancel` first"
            )
    for outcome in order.planned:
        if outcome.state != "pending":
            observer.finished(outcome)


def _recall_losses(tasks: list[Task], store: Store, observer: Observer) -> None:
    """What Slurm did to the last jobs for these tasks, which no one may have been following."""
    last = max(store.work_dir.glob("runs/*/slurm"), default=None)
    if (
        not last
        or not (board := Board(last.parent)).exists
        or board.run in submission.active(store)
    ):
        return
    digests = {task.digest for task in tasks}
    for planned in board.order().planned:
        task, output = planned.task, board.output(planned.task.label)
        if task.digest in digests and output.exists() and board.outcome(planned).state == "pending":
            lost = monitor.last_words(task, output)
            observer.announce(f"warning: in the run {board.run}, {task.label} was lost: {lost}")


def _order(config: Config, tasks: list[Task], graph: str, context: RunContext) -> Order:
    """Where the nodes are offline, the downloads are done first, and here."""
    is_offline = config.values["slurm"]["offline-nodes"]
    asked = {task.label: requests.of(task, config) for task in tasks}
    planned = execution.plan(tasks, context)
    first, last = _online(planned) if is_offline else (set(), set())
    planned = local.execute(planned, _login_node(), context, only=first)

    outcomes = {outcome.task.label: outcome for outcome in planned}
    is_interrupted = any(outcome.was_interrupted for outcome in planned)
    for label, outcome in outcomes.items():
        if outcome.state == "pending":
            parents = [outcomes[parent] for parent in outcome.task.dependencies]
            stopped = (
                Outcome(outcome.task, "skipped", reason=INTERRUPTED) if is_interrupted else None
            )
            if skipped := scheduler.skip(outcome.task, parents) or stopped:
                context.observer.finished(skipped)
                outcomes[label] = skipped
    pending = [label for label, outcome in outcomes.items() if outcome.state == "pending"]
    return Order(
        format=FORMAT,
        graph=graph,
        about=context.record.about,
        planned=list(outcomes.values()),
        requests={label: asked[label] for label in pending if label not in last},
        tracking=trackers.settings_of(config),
        shared=context.shared.access if context.shared and not is_offline else None,
    )


def _online(planned: list[Outcome]) -> tuple[set[str], set[str]]:
    """The pending tasks that use the network: those that wait for no job, and the others."""
    first, in_jobs, last = set[str](), set[str](), set[str]()
    for task in (outcome.task for outcome in planned if outcome.state == "pending"):
        if not last.isdisjoint(task.dependencies):
            last.add(task.label)
        elif not task.step.online:
            in_jobs.add(task.label)
        else:
            (first if in_jobs.isdisjoint(task.dependencies) else last).add(task.label)
    return first, last


def _submit(board: Board, order: Order, observer: Observer) -> None:
    if not order.requests:
        return
    with signals.stopping() as stop:
        submission.submit(board, order, observer, stop)
    count = len(order.requests) - len(board.held_back())
    observer.announce(f"Submitted {count} job{'s' * (count != 1)} as the run {board.run}")
    if stop.cause:  # it came too late to stop the submission, and is for the caller now
        signal.raise_signal(stop.cause)


def _follow(board: Board, order: Order, observer: Observer, detach: bool) -> list[Outcome]:
    """Ctrl-C cancels the jobs. A logout or a reboot, with their other signals, must not."""
    jobs = monitor.Watch(board, order, observer)
    if detach and not jobs.held_back:
        jobs.look()
        return list(jobs.outcomes.values())

    if jobs.held_back:
        observer.announce(f"This command submits the other {len(jobs.held_back)} as jobs end.")
    with signals.stopping() as stop:
        observer.announce("Ctrl-C cancels the jobs. Logging out does not.")
        if detach:
            jobs.until_all_are_submitted(stop)
        else:
            jobs.until_the_end(stop)
        if stop.cause == signal.SIGINT:
            submission.cancel(board.store, board.run)
            jobs.look(afresh=True)
        elif not stop.cause and not detach:
            submission.wait_for_end(board.store, board.run)
    return list(jobs.outcomes.values())


def _login_node() -> Hardware:
    return Hardware(min(machine.cores(), _LOGIN_CORES))
