"""Regenerate the figures and tables of docs/validation.md and docs/holonomy-validation.md.

Each graph's measurements are cached on completion, so the same command resumes a run.
"""

import argparse
from pathlib import Path

import networkx as nx
import numpy as np

from . import experiments, pages, report
from .holonomy import experiments as holonomy_experiments
from .holonomy import report as holonomy_report
from .holonomy.control import Edges, extract_largest_component
from .runner import ExperimentRunner

BUILD_DIRECTORY = Path(__file__).parents[1] / "build" / "validation"
#: Fewer nodes fill too few bins of distance for the paper's curve.
_MIN_NODE_COUNT = 100


def main(arguments: list[str] | None = None) -> None:
    """Run the experiments, and write the pages and figures."""
    parser = argparse.ArgumentParser("python -m validation", description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="use small graphs, and write to build/validation"
    )
    parser.add_argument("--paper", choices=["dpso", "holonomy"], help="validate only this paper")
    for name in holonomy_experiments.NETWORKS:
        parser.add_argument(
            f"--{name}", type=_read_edge_list, metavar="PATH", help="edge list; skipped if omitted"
        )
    options = parser.parse_args(arguments)
    output_directory = BUILD_DIRECTORY if options.quick else pages.DOCS
    runner = ExperimentRunner(BUILD_DIRECTORY / "cache", options.quick)
    try:
        if options.paper != "holonomy":
            report.write_report(
                experiments.run_experiments(runner), runner.n, output_directory, options.quick
            )
        if options.paper != "dpso":
            networks = {}
            for name in holonomy_experiments.NETWORKS:
                if (edges := getattr(options, name)) is None:
                    print(f"No --{name}: its tables and figures are left unchanged")
                else:
                    networks[name] = edges
            holonomy_report.write_report(
                holonomy_experiments.run_experiments(runner, networks),
                output_directory,
                options.quick,
            )
    except KeyboardInterrupt:
        parser.exit(130, "\nInterrupted. The same command resumes from here.\n")


def _read_edge_list(path: str) -> Edges:
    try:
        with open(path, encoding="utf-8-sig") as lines:
            G = nx.parse_edgelist(lines, data=False)
    except (OSError, UnicodeError) as error:
        raise argparse.ArgumentTypeError(f"cannot read {path} as UTF-8 text: {error}") from None
    pairs = [(u, v) for u, v in nx.convert_node_labels_to_integers(G).edges if u != v]
    if (
        not pairs
        or (edges := extract_largest_component(np.array(pairs))).max() + 1 < _MIN_NODE_COUNT
    ):
        raise argparse.ArgumentTypeError(
            f"{path} must connect at least {_MIN_NODE_COUNT} nodes, with one edge per line as two "
            f"node names separated by white space; got {len(pairs)} edges"
        )
    if nx.is_bipartite(nx.Graph(edges.tolist())):
        raise argparse.ArgumentTypeError(
            f"{path} must not be bipartite, as the two-star generator that draws the controls has "
            "no sides; got a largest component without an odd cycle"
        )
    return edges


if __name__ == "__main__":
    main()
