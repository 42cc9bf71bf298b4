"""Draw the README's embedding from the OpenFlights edge list.

python docs/figures/airports.py openflights.edge
"""

import sys
from pathlib import Path

import networkx as nx
from matplotlib.figure import Figure
from PIL import Image

import nx_hyperbolic as nxh

if __name__ == "__main__":
    G = nxh.embed(nx.read_edgelist(sys.argv[1], data=False), seed=1)
    ax = Figure(figsize=(7, 7)).add_axes((0, 0, 1, 1))
    nxh.draw_hyperbolic(G, ax=ax)
    ax.figure.savefig(path := Path(__file__).with_suffix(".png"), dpi=110)
    Image.open(path).convert("RGB").quantize(128).save(path, optimize=True)
