"""Makes one graph of the tasks of all the variants of a sweep.

Up to here each variant has its own copy of every task, under the same label. Copies that are equal
and read from the same parents become one task. The others get labels that end in the values by
which they differ. A task can also ask for the inputs of all the variants, under `variants/N/`:

    variants: all     Its step compares them.
    variants: best    Its step runs on those of the variant that `choose-variant` ranks first.
"""

import functools
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import msgspec
import voluptuous as vol
from msgspec.structs import replace
from taskgraph.transforms.base import TransformConfig

from mtgraph import digest
from mtgraph.config import roles, swept_values
from mtgraph.config.settings import best_variant, choose_variant
from mtgraph.plan import spec
from mtgraph.plan.sweep import variants_of
from mtgraph_taskgraph.parameters import training_config
from mtgraph_taskgraph.transforms.base import Description, Descriptions, validated

_SCHEMA = {vol.Required("variant-number"): int, "variants": vol.In(["all", "best"])}

_Copies = dict[int, Description]  # of one task, by the numbers of their variants


def merge_variants(config: TransformConfig, tasks: Descriptions) -> Descriptions:
    variants = [variant.values for variant in variants_of(training_config(config.params))]
    labels: dict[tuple[str, int], str] = {}  # by the plain label and the variant's number

    def register(label: str, values: swept_values.Values) -> None:
        plain = label.removesuffix(swept_values.label_suffix(values))
        labels.update({(plain, number): label for number in _having(values, variants)})

    by_label: dict[str, _Copies] = defaultdict(dict)
    for task in tasks:
        by_label[task["label"]][task.pop("variant-number")] = task
    if variants == [{}]:
        for copies in by_label.values():
            copies[0].pop("variants", None)
            yield copies[0]
        return

    for label, parent in config.kind_dependencies_tasks.items():
        register(label, parent.attributes.get("variant", {}))
    for copies in by_label.values():
        steps = {
            number: _with_parents(task, functools.partial(_label_in, labels, number))
            for number, task in copies.items()
        }
        merge = _gathered if "variants" in next(iter(copies.values())) else _shared
        for task in merge(config, copies, steps, variants):
            register(task["label"], task["attributes"]["variant"])
            yield task


def _having(values: swept_values.Values, variants: list[dict[str, Any]]) -> list[int]:
    return [
        number for number, whole in enumerate(variants) if swept_values.belongs_to(values, whole)
    ]


def _label_in(labels: dict[tuple[str, int], str], number: int, plain: str) -> str:
    return labels.get((plain, number), plain)  # The `digest` transform reports an unknown parent.


def _with_parents(task: Description, label_of: Callable[[str], str]) -> spec.Step:
    step = msgspec.convert(task["attributes"]["step"], spec.Step)
    inputs = {name: replace(each, task=label_of(each.task)) for name, each in step.inputs.items()}
    return replace(step, inputs=inputs)


def _shared(
    config: TransformConfig,
    copies: _Copies,
    steps: dict[int, spec.Step],
    variants: list[dict[str, Any]],
) -> Descriptions:
    """Yield one task for each group of variants in which the step is the same."""
    groups = defaultdict(list)
    for number, step in steps.items():
        groups[step.own_digest, digest.of_value(msgspec.to_builtins(step.inputs))].append(number)
    for group in groups.values():
        common = {
            key: value
            for key, value in variants[group[0]].items()
            if len(group) < len(variants) and all(variants[other][key] == value for other in group)
        }
        # A task's values must tell exactly which variants it belongs to.
        is_exact = _having(common, variants) == group
        for number in group[:1] if is_exact else group:
            yield _bound(copies[number], steps[number], common if is_exact else variants[number])


def _gathered(
    config: TransformConfig,
    copies: _Copies,
    steps: dict[int, spec.Step],
    variants: list[dict[str, Any]],
) -> Descriptions:
    """Yield the one task that has the inputs of every variant."""
    # Any image can run the steps of mtgraph's own models, but not those of other families.
    number, task = max(copies.items(), key=lambda each: bool(each[1]["worker"].get("image")))
    step = replace(
        steps[number],
        inputs={f"variants/{n}/{k}": v for n, own in steps.items() for k, v in own.inputs.items()},
        files={f"variants/{n}/{k}": v for n, own in steps.items() for k, v in own.files.items()},
    )
    if task.pop("variants") == "best":
        choosing = f"{roles.RANKING_KIND}-{task['attributes']['pair']}"
        step = _on_best_variant(step, steps, choosing, config.params["runs_on"] == "local")
        if model := task["worker"].get("final-model"):
            task["worker"]["final-model"] = model.passed_on_by(choosing)
    yield _bound(task, step, {})


def _on_best_variant(
    gathered: spec.Step, steps: dict[int, spec.Step], choosing: str, is_local: bool
) -> spec.Step:
    bindings = {str(n): best_variant.Binding(own.settings, own.uses) for n, own in steps.items()}
    # The modules are named under `uses` too, so that the digest covers their code.
    uses = {module: module for step in steps.values() for module in step.uses.values()}
    uses["step"] = spec.step_module(gathered.name)
    code = digest.code_of(tuple(spec.entry_points(best_variant.STEP, uses)))
    ranking = {choose_variant.RANKING: spec.Input(choosing, choose_variant.RANKING)}
    return replace(
        gathered,
        name=best_variant.STEP,
        settings=msgspec.to_builtins(best_variant.Settings(bindings)),
        uses=uses,
        inputs=gathered.inputs | ranking,
        code=code.digest,
        environment=code.environment() if is_local else gathered.environment,
    )


def _bound(task: Description, step: spec.Step, values: dict[str, Any]) -> Description:
    if "variant" in step.settings:  # The step names its variant in what it writes.
        step = replace(step, settings=step.settings | {"variant": values})
    suffix = swept_values.label_suffix(values)
    attributes = {"step": msgspec.to_builtins(step), "own-digest": step.own_digest}
    return task | {
        "name": task["name"] + suffix,
        "label": task["label"] + suffix,
        "attributes": task["attributes"] | attributes | {"variant": values},
    }


transforms = validated(merge_variants, _SCHEMA)
