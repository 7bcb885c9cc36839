"""Draws the README's chart from the output of beside_peers.py, and prints each group's figures."""

import argparse
import csv
from pathlib import Path
from statistics import geometric_mean

import matplotlib.pyplot as plt

COLOURS = {"PyTorch": "#a9b0b8", "torch.compile": "#e3a037", "XLA": "#3f9b57", "Wideload": "#1f6feb"}
PANELS = {
    "Permutations, % of an aligned copy": ("permute", "ttc"),
    "Cat, gather and convert": ("cat", "gather", "convert"),
    "Odd bf16 products, % of aligned cuBLAS": ("product",),
}
Speeds = dict[str, float]


def best_peer(case: Speeds) -> float:
    return max(speed for who, speed in case.items() if who != "Wideload")


def print_summary(group: str, cases: list[Speeds]) -> None:
    ours = [case["Wideload"] for case in cases]
    figures = (
        geometric_mean(ours),
        min(ours),
        geometric_mean(case["PyTorch"] for case in cases),
        geometric_mean(map(best_peer, cases)),
        min(case["Wideload"] / best_peer(case) for case in cases),
    )
    print(group, len(cases), *(f"{figure:.2f}" for figure in figures), sep="\t")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("image", type=Path)
    arguments = parser.parse_args()
    card, *lines = arguments.results.read_text(encoding="utf-8-sig").splitlines()
    groups: dict[str, list[Speeds]] = {}
    for row in csv.DictReader(lines, delimiter="\t"):
        speeds = {who: float(row[who]) for who in COLOURS if row[who]}
        groups.setdefault(row["case"].split(".")[0], []).append(speeds)
    print("group\tcases\tmean\tleast\tPyTorch\tbest peer\tleast share of it")
    for group, cases in groups.items():
        print_summary(group, cases)

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "wideload", "font.size": 9})
    figure, axes = plt.subplots(
        1, 3, figsize=(10, 3.6), layout="constrained", sharey=True, width_ratios=(5, 2, 4)
    )
    for panel, (title, names) in zip(axes, PANELS.items(), strict=True):
        cases = sorted((case for name in names for case in groups[name]), key=best_peer)
        for who, colour in COLOURS.items():
            places = [place for place, case in enumerate(cases) if who in case]
            panel.scatter(places, [100 * cases[place][who] for place in places], 12, colour, label=who)
        panel.axhline(100, color="#d0d4d9", linewidth=0.8, zorder=0)
        panel.set(title=title, xticks=[], xlabel=f"{len(cases)} shapes")
        panel.spines[["top", "right"]].set_visible(False)
    axes[0].set_ylim(bottom=0)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    figure.supxlabel(f"In the order of the fastest peer's speed. {card.lstrip('# ')}", fontsize=8)
    figure.savefig(arguments.image, metadata={"Date": None})


if __name__ == "__main__":
    main()
