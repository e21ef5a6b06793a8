"""The report's charts. No text of a user's goes into one."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup
from matplotlib.ticker import LogLocator, MaxNLocator

from mtgraph.config.measures import METRICS
from mtgraph.config.settings.choose_variant import Ranking
from mtgraph.report.content import Json, TestSet
from mtgraph.report.figure import BLUE, GREY, INK, ORANGE, axes, svg

_MOST_POINTS = 300


def intervals(test: TestSet, metric: str, best: str) -> Markup:
    title = METRICS[metric].title
    with axes(3.0, 0.3 + 0.3 * len(test.systems)) as chart:
        for row, system in enumerate(test.systems):
            score, colour = system.scores[metric], BLUE if system.name == best else GREY
            chart.plot(score["interval"], [row, row], color=colour, linewidth=2)
            chart.plot(score["score"], row, "o", color=colour)
        chart.set_yticks(range(len(test.systems)), [system.title for system in test.systems])
        chart.set(xlabel=title, ylim=(len(test.systems) - 0.5, -0.5))
        return svg(chart, f"{title} of each system, with its interval")


def trade_off(test: TestSet, attribute: str, label: str, best: str) -> Markup:
    """Draw chrF against that attribute of the models, which are numbered as in the table."""
    points = [
        (number, value, system)
        for number, system in enumerate(test.models, 1)
        if (value := getattr(system, attribute))
    ]
    if not points:
        return Markup()
    with axes(4.0, 2.2) as chart:
        for number, value, system in points:
            score, colour = system.scores["chrf"], BLUE if system.name == best else GREY
            chart.plot([value, value], score["interval"], color=colour, linewidth=1)
            chart.plot(value, score["score"], "o", color=colour)
            # Neighbours in the table often coincide, so their numbers take turns on the sides.
            offset = (5 if number % 2 else -11, -3)
            chart.annotate(str(number), (value, score["score"]), offset, textcoords="offset points")
        values = [value for _, value, _ in points]
        chart.set(
            xlabel=label, ylabel="chrF", xscale="log", xlim=(min(values) / 3, max(values) * 3)
        )
        chart.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        chart.xaxis.set_major_formatter("{x:,g}")
        chart.minorticks_off()
        return svg(chart, f"chrF against {label}")


def histogram(summary: Json, title: str) -> Markup:
    counts, threshold = list(summary["histogram"].values()), summary["threshold"]
    with axes(4.0, 1.5) as chart:
        chart.stairs(counts, [*map(float, summary["histogram"]), 1.0], fill=True, color=BLUE)
        chart.axvline(threshold, color=ORANGE)
        chart.text(
            threshold,
            1.03,
            f"threshold {threshold:g}",
            ha="center",
            transform=chart.get_xaxis_transform(),
        )
        chart.set(xlabel=title, ylabel="pairs", xlim=(0, 1), xticks=[0, 0.25, 0.5, 0.75, 1])
        chart.set_yscale("symlog", linthresh=1, linscale=0.3)
        ticks = [0, *(10**power for power in range(1, len(str(max(counts)))))]
        chart.set_yticks(ticks, [f"{tick:,}" for tick in ticks])
        return svg(chart, "Histogram of the scores, with the threshold")


def curves(
    curve: Sequence[Json], lines: Mapping[str, str], title: str, chosen: int | None = None
) -> Markup:
    """Draws the keys that `lines` gives, with their labels. Without points there is no chart."""
    found = {
        label: [(p["step"], p[key]) for p in curve if key in p] for key, label in lines.items()
    }
    if not any(found.values()):
        return Markup()
    with axes(4.0, 1.9) as chart:
        for label, points in found.items():
            if points := points[:: -(-len(points) // _MOST_POINTS) or 1]:
                marker = "." if len(points) < 30 else ""
                chart.plot(*zip(*points, strict=True), marker=marker, label=label)
        if chosen is not None:
            chart.axvline(chosen, color=INK, linestyle=":", linewidth=1, label="chosen")
        chart.set(xlabel="update", ylabel=title)
        chart.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        chart.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0)
        return svg(chart, f"{title} by update")


def variants(ranking: Ranking) -> Markup:
    """Draw each variant's score on validation with its interval, and on the first test set."""
    title, count = METRICS[ranking.metric].title, len(ranking.variants)
    with axes(4.0, 0.5 + 0.25 * count) as chart:
        for rank, ranked in enumerate(ranking.variants, 1):
            colour, prefix = (BLUE, "") if rank == 1 else (GREY, "_")  # "_" is not in the legend
            chart.plot(ranked.interval, [rank, rank], color=colour, linewidth=2)
            chart.plot(ranked.validation, rank, "o", color=colour, label=f"{prefix}validation")
            if (test := ranked.tests[0].scores.get(ranking.metric)) is not None:
                chart.plot(test, rank, "x", color=ORANGE, label=f"{prefix}first test set")
        chart.set(xlabel=title, ylabel="rank", ylim=(count + 0.5, 0.5), yticks=range(1, count + 1))
        chart.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)
        return svg(chart, f"{title} of each variant")
