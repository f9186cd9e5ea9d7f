"""What `neuromod grow` grows: a retina, a dendritic tree, or a controller's network."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from neuromod_analysis import neurite_pictures
from neuromod_controller.controller import load_controller
from neuromod_core.errors import InputError, blaming
from neuromod_core.files import check_is_new, located, write_new
from neuromod_development.encodings.schemes import GrowingEmbryo
from neuromod_development.neurites.growth import Tissue
from neuromod_development.neurites.membrane import area_um2
from neuromod_development.neurites.retina import grow_retina
from neuromod_development.neurites.swc import swc_text
from neuromod_development.neurites.trees import TARGETS, grow_tree, tree_of
from neuromod_evolution.experiment import parse_experiment
from neuromod_evolution.growing import evolve_tree

_PICTURES = {".gif": neurite_pictures.gif, ".png": neurite_pictures.png}


class Specimen(NamedTuple):
    tissue: Tissue
    figures: dict[str, Any]  # what there is to say about its kind
    diameters_um: ArrayLike = 1

    def save(self, path: str | Path, cell: int = 0) -> None:
        """Write a new .gif or .png of all cells, or an .swc of one."""
        check_specimen_path(path := Path(path))
        draw = _PICTURES.get(path.suffix.lower())
        write_new(
            path, draw(self.tissue) if draw else swc_text(self.tissue, cell, self.diameters_um)
        )

    def as_data(self) -> dict[str, Any]:
        rules = {own.name: own.rules._asdict() for own in self.tissue.types}
        counts = {"cells": len(self.tissue.cells), "synapses": len(self.tissue.synapses)}
        return counts | self.figures | {"rules": rules}


def check_specimen_path(path: Path) -> None:
    if path.suffix.lower() not in (*_PICTURES, ".swc"):
        raise InputError(f"--out {path}: give a name that ends in .gif, .png or .swc")
    check_is_new(path)


def specimen(subject: str | Path, size: int, jitter: float, seed: int) -> Specimen:
    name = str(subject).lower()
    if name == "retina":
        retina = grow_retina(size=size, jitter=jitter, seed=seed)
        return Specimen(
            retina.tissue, {"structure": retina.structure(), "function": retina.function()}
        )
    if name == "tree" or name in TARGETS:
        tree = grow_tree() if name == "tree" else tree_of(evolve_tree(name, seed).genes)
        target = TARGETS.get(name, TARGETS["stellate"])
        spikes_ms = tree.spikes_ms(target.current_na)
        figures = {"area_um2": area_um2(tree.stems), "current_na": target.current_na}
        error = {"error": target.error(spikes_ms)} if name in TARGETS else {}
        return Specimen(tree.tissue, figures | error | {"spikes_ms": spikes_ms}, tree.diameters_um)
    if not os.path.exists(located(subject)):
        raise InputError(
            f"{subject}: give retina, tree, {', '.join(TARGETS)}, or a grown controller's file"
        )
    controller = load_controller(subject)
    space = parse_experiment(controller.experiment, subject).space()
    if not isinstance(space, GrowingEmbryo):
        raise InputError(f"{subject}: was not grown; evolve one with --set encoding=growth")
    with blaming(subject):
        return Specimen(space.tissue(space.stored_genome(controller.origin)), {})
