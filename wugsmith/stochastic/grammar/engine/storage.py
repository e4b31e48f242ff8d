"""A chain in a model file. It holds the compiled machines, and so needs no notation to open."""

from dataclasses import fields
from typing import Any

import numpy as np
import pynini

from wugsmith.data.files.archive import Archive
from wugsmith.fst.arrays import Arcs
from wugsmith.fst.phonology.evaluator import Base, Evaluator, symbol_numbers
from wugsmith.fst.phonology.imported import symbols
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.stochastic.grammar.engine.chain import Chain
from wugsmith.stochastic.grammar.engine.spelling import Labels, Segments
from wugsmith.stochastic.grammar.engine.stages import Generated, Listed, Stage
from wugsmith.stochastic.grammar.engine.theories import under_theory, with_all_candidates


def save_chain(chain: Chain, archive: Archive) -> None:
    """Add a chain to an archive."""
    spelling = chain.spelling
    archive.state["chain"] = {
        "inventory": spelling.inventory._state() if isinstance(spelling, Segments) else None,
        "stages": [
            {"names": stage.names, "title": stage.title, **_save(stage, f"stage{n}", archive)}
            for n, stage in enumerate(with_all_candidates(chain).own_stages)
        ],
        "orders": chain.orders,
        "serial": chain.serial,
        "theory": chain.rule.name,
    }


def _save(stage: Stage, key: str, archive: Archive) -> dict[str, Any]:
    if isinstance(stage, Listed):
        archive.arrays[key] = stage.violations
        pairs = zip(stage.inputs, stage.outputs, strict=True)
        return {"candidates": [(word, [output]) for word, output in pairs]}
    assert isinstance(stage, Generated)
    parts: dict[str, Any] = {"gen": stage.machine.base, "guesses": stage.guesses}
    parts |= {f"counter{n}": arcs for n, arcs in enumerate(stage.machine.counters)}
    for name, part in parts.items():
        for field in fields(part) if part else ():
            archive.arrays[f"{key}/{name}/{field.name}"] = np.asarray(getattr(part, field.name))
    return {"counters": len(stage.machine.counters)}


def load_chain(archive: Archive) -> Chain:
    """The chain that an archive holds."""
    state = archive.state["chain"]
    saved = state["inventory"]
    spelling = Segments(Inventory._from_state(saved)) if saved else Labels()
    stages = [_load(spelling, f"stage{n}", own, archive) for n, own in enumerate(state["stages"])]
    chain = Chain(spelling, stages, state["orders"], state["serial"])
    return under_theory(chain, state.get("theory", "maxent"))


def _load(spelling: Segments | Labels, key: str, state: dict[str, Any], archive: Archive) -> Stage:
    names, title = state["names"], state["title"]
    if isinstance(spelling, Labels):
        inputs = [word for word, _ in state["candidates"]]
        outputs = [spelling.with_structure(*output) for _, output in state["candidates"]]
        return Listed(names, inputs, outputs, archive.arrays[key], title)

    def part(kind: type, name: str) -> Any:
        return kind(*(archive.arrays[f"{key}/{name}/{field.name}"] for field in fields(kind)))

    if key in archive.machines:
        base, counters = _from_format_1(spelling.inventory, archive, key), []
    else:
        base = part(Base, "gen")
        counters = [part(Arcs, f"counter{n}") for n in range(state["counters"])]
    guesses = part(Base, "guesses") if f"{key}/guesses/read" in archive.arrays else None
    machine = Evaluator(base, counters, len(spelling.is_hidden))
    return Generated(names, spelling, machine, title, guesses)


def _from_format_1(inventory: Inventory, archive: Archive, key: str) -> Base:
    """There, GEN and the constraints are one machine, whose weights are rows of violations."""
    try:
        arcs = Arcs.of(pynini.Fst.read_from_string(archive.machines[key]))
    except pynini.FstIOError as error:
        raise ValueError(error) from None
    number = symbol_numbers(inventory)
    read, write = (
        np.array([number[symbol] for symbol in symbols(inventory, side)], dtype=int)
        for side in (arcs.upper, arcs.lower)
    )
    rows = np.concatenate([arcs.weight, arcs.final[np.isfinite(arcs.final)]]).astype(int)
    return Base.closed(arcs.having(upper=read, lower=write), 0 * read, archive.arrays[key][rows])
