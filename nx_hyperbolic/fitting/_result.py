"""The result classes of `fit_dpso`."""

from dataclasses import dataclass
from typing import Any, NamedTuple


class NetworkSummary(NamedTuple):
    """The three statistics that `fit_dpso` matches.

    Attributes
    ----------
    mean_degree : float
        Twice the number of edges, divided by the number of nodes.
    gamma : float
        The exponent of the degree tail; infinite for a tail lighter than any of the model's.
    clustering : float
        As in ``nx.average_clustering``: nodes of degree 0 and 1 count as 0.
    """

    mean_degree: float
    gamma: float
    clustering: float


@dataclass(frozen=True)
class DPSOFit:
    """The result of `fit_dpso`. Print it for a table.

    Attributes
    ----------
    model : {"dpso", "epso"}
        The model that was fitted.
    params : dict
        The arguments for `dpso_graph` or `epso_graph`.
    target : NetworkSummary
        The network's statistics.
    achieved : NetworkSummary
        The model's: its expected mean degree, the exponent of its beta, and the clustering
        of graphs that the search did not use.
    shortfalls : dict
        For each statistic that the model cannot match, by its name in `NetworkSummary`, the
        reason and what would bring it nearer. Under ``"degrees"``, whether the largest degree
        or the fraction of leaves is far from the network's. Empty if all targets are met.
    """

    model: str
    params: dict[str, Any]
    target: NetworkSummary
    achieved: NetworkSummary
    shortfalls: dict[str, str]

    def __str__(self) -> str:
        arguments = ", ".join(
            f"{name}={value:{'.4g' if isinstance(value, float) else 'd'}}"
            for name, value in self.params.items()
        )
        rows = zip(NetworkSummary._fields, self.target, self.achieved, strict=True)
        return "\n".join(
            [
                f"{self.model}_graph({arguments})",
                f"{'target':>21}{'achieved':>10}",
                *(f"{name:<11}{target:10.3f}{achieved:10.3f}" for name, target, achieved in rows),
                *(f"- {note}" for note in self.shortfalls.values()),
            ]
        )
