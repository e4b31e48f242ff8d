"""A chain in a model file. It holds the compiled machines, and so needs no notation to open."""

from dataclasses import fields
from typing import Any

import numpy as np
import pynini

from wugsmith.data.files.archive import Archive
from wugsmith.fst.arrays import Arcs
from wugsmith.fst.phonology.bases import Comparison
from wugsmith.fst.phonology.evaluator import Base, symbol_numbers
from wugsmith.fst.phonology.imported import symbols
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.stochastic.grammar.engine.chain import Chain
from wugsmith.stochastic.grammar.engine.judged import Judge, Judged
from wugsmith.stochastic.grammar.engine.spelling import Labels, Segments
from wugsmith.stochastic.grammar.engine.stages import Generated, Listed, Stage, generated_in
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
        "waits": spelling.waits if isinstance(spelling, Segments) else {},
        "keeps_base": isinstance(spelling, Segments) and spelling.keeps_base,
        "orders": chain.orders,
        "serial": chain.serial,
        "theory": chain.rule.name,
    }


def _save(stage: Stage, key: str, archive: Archive) -> dict[str, Any]:
    if isinstance(stage, Listed):
        archive.arrays[key] = stage.violations
        pairs = zip(stage.inputs, stage.outputs, strict=True)
        return {"candidates": [(word, [output]) for word, output in pairs]}
    whole = generated_in(stage)
    assert whole
    state: dict[str, Any] = {"counters": len(whole.machine.counters), "fleeting": whole.fleeting}
    parts: dict[str, Any] = {"gen": whole.base, "guesses": whole.guesses}
    parts |= {f"counter{n}": arcs for n, arcs in enumerate(whole.machine.counters)}
    if isinstance(stage, Judged):
        state |= {"judges": {}, "passes_base": stage.passes_base}
        for n, (name, judge) in enumerate(stage.judges.items()):
            state["judges"][name] = "function"
            if isinstance(judge, Comparison):
                state["judges"][name] = "reduplicant" if judge.of_reduplicant else "base"
                parts[f"judge{n}"], archive.arrays[f"{key}/costs"] = judge.counter, judge.costs
            else:
                archive.functions[_own_name(name, stage.title)] = judge
    for name, part in parts.items():
        for field in fields(part) if part else ():
            archive.arrays[f"{key}/{name}/{field.name}"] = np.asarray(getattr(part, field.name))
    return state


def _own_name(name: str, stratum: str) -> str:
    return name.removeprefix(f"{stratum}: ")


def load_chain(archive: Archive) -> Chain:
    """The chain that an archive holds."""
    state = archive.state["chain"]
    saved = state["inventory"]
    spelling: Segments | Labels = Labels()
    if saved:
        inventory = Inventory._from_state(saved)
        spelling = Segments(inventory, state.get("waits"), state.get("keeps_base", False))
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
    kinds = state.get("judges", {})
    counted = [name for name in names if name not in kinds]
    whole = Generated(counted, spelling, base, counters, title, state.get("fleeting", ()), guesses)
    if "judges" not in state:
        return whole
    judges: dict[str, Judge] = {}
    for n, (name, kind) in enumerate(kinds.items()):
        if kind == "function":
            judges[name] = archive.function(_own_name(name, title))
        else:
            counter, costs = part(Arcs, f"judge{n}"), archive.arrays[f"{key}/costs"]
            judges[name] = Comparison(spelling.inventory, counter, costs, kind == "reduplicant")
    return Judged(names, whole, judges, state["passes_base"])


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
