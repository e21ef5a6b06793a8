"""Submits a run to Slurm or finds it again, follows it, and runs what must stay on this node."""

import dataclasses
import signal

from mtgraph import digest
from mtgraph.config.validated import Config
from mtgraph.executors import execution, local, machine, scheduler, signals
from mtgraph.executors.machine import Hardware
from mtgraph.executors.observers import Observer
from mtgraph.executors.slurm import monitor, requests, submission
from mtgraph.executors.slurm.run_state import FORMAT, RunState, SubmittedRun
from mtgraph.executors.wrapper import RunContext
from mtgraph.history.outcome import INTERRUPTED, Outcome
from mtgraph.locks import wait_for_lock
from mtgraph.plan.graph import Task
from mtgraph.store.store import Store

_LOGIN_CORES = 4  # other users share the login node
_GOES_ON = (
    "The run goes on without this command. "
    "The same command follows it again, and `mtgraph cancel` ends it."
)
_REHEARSAL_GOES_ON = "The rehearsal's jobs are left in the queue. `mtgraph cancel` ends them."


def run_on_slurm(
    config: Config, tasks: list[Task], store: Store, observer: Observer, detach: bool
) -> list[Outcome]:
    """Return the outcomes, which stay pending if the run goes on without this process."""
    graph = digest.of_value([[task.label, task.digest] for task in tasks])
    with execution.start_run(config, tasks, store, observer) as context:
        with wait_for_lock(store.lock(f"slurm-{graph[:32]}")):
            if state := _find_active_run(store, graph):
                submitted = state.submitted
                context = dataclasses.replace(context, record=state.record())
                _attach(state, config, observer)
            else:
                _warn_of_lost_jobs(tasks, store, observer)
                state = RunState(context.record.folder)
                submitted = _prepare(config, tasks, graph, context)
                _submit(state, submitted, observer)

        outcomes = _follow(state, observer, detach) if submitted.requests else submitted.planned
        if any(o.state == "pending" and o.task.label in submitted.requests for o in outcomes):
            is_rehearsal = any(task.step.rehearsal for task in tasks)
            observer.announce(_REHEARSAL_GOES_ON if is_rehearsal else _GOES_ON)
            if held_back := state.held_back():
                observer.announce(
                    f"warning: until then, these are not submitted: {', '.join(held_back)}"
                )
            return outcomes
        outcomes = local.execute(outcomes, _login_node(), context)
        execution.share(outcomes, context)
    return outcomes


def _find_active_run(store: Store, graph: str) -> RunState | None:
    for run in submission.active(store):
        state = submission.state_of(store, run)
        if state.submitted.graph == graph:
            if state.released.exists():
                return state
            submission.cancel(store, run)  # its command was killed half way through submitting
    return None


def _attach(state: RunState, config: Config, observer: Observer) -> None:
    observer.announce(f"Following the run {state.run}, which is under way")
    for section in ("slurm", "resources", "cache", "tracking"):
        if config.values.get(section) != state.submitted.about["config"].get(section):
            observer.announce(
                f"warning: its jobs keep the `{section}` settings that they were submitted with; "
                "to change those, `mtgraph cancel` first"
            )
    for outcome in state.submitted.planned:
        if outcome.state != "pending":
            observer.finished(outcome)


def _warn_of_lost_jobs(tasks: list[Task], store: Store, observer: Observer) -> None:
    """Warn of the last run's jobs that Slurm ended, since no one may have been following them."""
    last = max(store.work_dir.glob("runs/*/slurm"), default=None)
    state = RunState(last.parent) if last else None
    if not state or not state.exists or state.run in submission.active(store):
        return
    digests = {task.digest for task in tasks}
    for planned in state.submitted.planned:
        task, output = planned.task, state.output(planned.task.label)
        if task.digest in digests and output.exists() and state.outcome(planned).state == "pending":
            lost = monitor.cause_of_loss(task, output)
            observer.announce(f"warning: in the run {state.run}, {task.label} was lost: {lost}")


def _prepare(config: Config, tasks: list[Task], graph: str, context: RunContext) -> SubmittedRun:
    """Decide which tasks become jobs. If the nodes are offline, first run the downloads here."""
    is_offline = config.values["slurm"]["offline-nodes"]
    asked = {task.label: requests.of(task, config) for task in tasks}
    planned = execution.plan(tasks, context)
    first, last = _login_node_tasks(planned) if is_offline else (set(), set())
    planned = local.execute(planned, _login_node(), context, only=first)

    outcomes = {outcome.task.label: outcome for outcome in planned}
    is_interrupted = any(outcome.was_interrupted for outcome in planned)
    for label, outcome in outcomes.items():
        if outcome.state == "pending":
            parents = [outcomes[parent] for parent in outcome.task.dependencies]
            skipped = scheduler.skip(outcome.task, parents)
            if skipped or is_interrupted:
                skipped = skipped or Outcome(outcome.task, "skipped", reason=INTERRUPTED)
                context.observer.finished(skipped)
                outcomes[label] = skipped
    pending = [label for label, outcome in outcomes.items() if outcome.state == "pending"]
    return SubmittedRun(
        format=FORMAT,
        graph=graph,
        about=context.record.about,
        planned=list(outcomes.values()),
        requests={label: asked[label] for label in pending if label not in last},
        tracking=execution.tracked(config, context.store),
        shared=context.shared.access if context.shared and not is_offline else None,
    )


def _login_node_tasks(planned: list[Outcome]) -> tuple[set[str], set[str]]:
    """Return the labels of the tasks to run on this node before the jobs, and after them."""
    first, in_jobs, last = set[str](), set[str](), set[str]()
    for task in (outcome.task for outcome in planned if outcome.state == "pending"):
        if not last.isdisjoint(task.dependencies):
            last.add(task.label)
        elif not task.step.online:
            in_jobs.add(task.label)
        else:
            (first if in_jobs.isdisjoint(task.dependencies) else last).add(task.label)
    return first, last


def _submit(state: RunState, submitted: SubmittedRun, observer: Observer) -> None:
    if not submitted.requests:
        return
    with signals.stopping() as stop:
        state.write_submitted(submitted)
        submission.submit(state, observer, stop)
    count = len(submitted.requests) - len(state.held_back())
    jobs = "1 job" if count == 1 else f"{count} jobs"
    observer.announce(f"Submitted {jobs} as the run {state.run}")
    if stop.cause:  # it came too late to stop the submission, and is for the caller now
        signal.raise_signal(stop.cause)


def _follow(state: RunState, observer: Observer, detach: bool) -> list[Outcome]:
    """Follow the jobs. Ctrl-C cancels them, but the signals of a logout or a reboot do not."""
    jobs = monitor.JobMonitor(state, observer)
    if detach and not jobs.held_back:
        jobs.poll()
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
            submission.cancel(state.store, state.run)
            jobs.poll(ask_slurm=True)
        elif not stop.cause and not detach:
            submission.wait_for_end(state.store, state.run)
    return list(jobs.outcomes.values())


def _login_node() -> Hardware:
    return Hardware(min(machine.cores(), _LOGIN_CORES))
