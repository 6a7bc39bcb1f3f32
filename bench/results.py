"""The races' results as a table and a chart."""

import re
from importlib.metadata import version
from pathlib import Path

from matplotlib.figure import Figure

from protosom import __version__, _core

DOCS = Path(__file__).parents[1] / "docs"
PEERS = [
    "fastersom",
    "torch",
    "numbasom",
    "scikit-learn",
    "scikit-learn-intelex",
    "faiss-cpu",
    "fastcluster",
    "fastcan",
]
HEADER = """\
| Work | Fastest peer | Peer | Ours | Ratio | Target | Peak MB: peer, ours | \
Answer (lower is better): peer, ours |
|---|---|--:|--:|--:|--:|--:|---|"""


def machine():
    cpu = dict(re.findall(r"(.*?)\s*: (.*)", Path("/proc/cpuinfo").read_text()))
    return (
        f"protosom {__version__} with its {_core.instruction_set()} kernels, on "
        f"{_core.default_threads()} cores of {cpu.get('model name', 'a processor')} "
        f"(family {cpu.get('cpu family', '?')}, model {cpu.get('model', '?')})."
    )


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} µs"


def table_row(result):
    race, peer, ours = result.race, result.peer, result.ours
    cells = [
        race.name,
        peer.name,
        duration(peer.seconds),
        duration(ours.seconds),
        f"{result.ratio:.1f}×",
        f"{race.target:g}×" + (" missed" if result.ratio < race.target else ""),
        f"{peer.megabytes:.0f}, {ours.megabytes:.0f}",
        f"{race.measure} {peer.quality:.5g}, {ours.quality:.5g}",
    ]
    return f"| {' | '.join(cells)} |"


def draw_chart(results, path):
    figure = Figure((8, 0.3 * len(results) + 1), layout="constrained")
    ax = figure.subplots()
    names = [result.race.name.replace("`", "") for result in results]
    bars = ax.barh(names, [result.ratio for result in results], 0.7, color="#56b4e9")
    ax.plot(
        [result.race.target for result in results],
        names,
        "k|",
        markersize=14,
        label="target",
    )
    for bar, result in zip(bars, results, strict=True):
        end = max(result.ratio, result.race.target) + 0.3
        ax.text(
            end,
            bar.get_center()[1],
            f"{result.ratio:.1f}× {result.peer.name}",
            va="center",
            size=8,
        )
    ax.set(xlabel="fastest peer's time ÷ ours", ylim=(len(results) - 0.4, -0.6))
    ax.spines[["top", "right"]].set_visible(False)
    ax.margins(x=0.5)
    ax.legend(loc="lower right", frameon=False)
    figure.savefig(path, dpi=100)


def write_page(results, repeats):
    """Replace what stands between the two markers of docs/performance.md."""
    peers = ", ".join(f"{name} {version(name)}" for name in PEERS)
    table = "\n".join([HEADER, *map(table_row, results)])
    text = f"{table}\n\n{machine()} Best of {repeats} runs.\nPeers: {peers}."
    page = DOCS / "performance.md"
    before, _, after = page.read_text(encoding="utf-8").split("<!-- races -->")
    page.write_text(
        f"{before}<!-- races -->\n{text}\n<!-- races -->{after}", encoding="utf-8"
    )
    draw_chart(results, DOCS / "images" / "races.png")
