"""How long it takes to refuse input past each limit: `python benchmarks/limits.py`.

Each case is a process of its own, with 2 GB of address space.
"""

import os
import tempfile
import zipfile
from pathlib import Path

from common import header, python, row

import wugsmith as ws

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
import wugsmith as ws
from wugsmith.cli import main
try:
    {}
except ws.InputError as error:
    print(error, file=sys.stderr)
    sys.exit(2)
"""
GRAMMAR = "g = ws.grammar; sounds = g.Inventory('p t k b d g m n s z a e i o u'); "
WIDE = GRAMMAR + "gen = g.Gen(sounds, g.Change('voi'), g.Delete('[]'), g.Insert('[]')); "
SETS = "id\tProto\tA\n"
SWEEP = f"seeds = {list(range(1000))}\n[[job]]\ntask = 'inflect'\nmodels = ['affix']\n"

# Each has a command, with the text of the file `in`; or some Python.
CASES = {
    "word": ("inflect fit in -o out", "a" * 10**6 + "\tN;PL\tas\n"),
    "tags": ("inflect fit in -o out", "a\t" + "N;" * 10**5 + "\tas\n"),
    "brackets": ("inflect fit in -o out", "a\t" + "N(" * 400 + "\tas\n"),
    "candidates": ("inflect predict model in -k 1000000000", "a\tN;PL\n"),
    "children": (
        f"child fit {ws.data.sample('children_lexicon')} -o out --rates in --children 1000000",
        ws.data.sample("children_items").read_text(encoding="utf-8"),
    ),
    "cognate": ("proto fit in -o out", SETS + "1\t" + "a " * 10**5 + "\ta\n"),
    "protoforms' segments": (
        "proto fit in -o out",
        SETS + "".join(f"{n}\ta {chr(0x4E00 + n)}\ta a\n" for n in range(2000)),
    ),
    "sentence": ("gapping predict model in", "word " * 10**6),
    "analogy": ("analogy solve in", "\t".join(["a" * 200] * 3)),
    "network": ("inflect fit in -o out --model gru --width 1000000", "a\tN;PL\tas\n"),
    "languages": (
        "sample select -k 2 --source in",
        "id\tfamily\tf\n" + "".join(f"own-{n}\tF\t{n % 2}\n" for n in range(20_000)),
    ),
    "sweep": ("sweep in", SWEEP + f"grid.size = {list(range(1, 1000))}\nfiles.x.train = 'in'"),
    "table": ("inflect fit huge -o out", ""),
    "workbook": ("inflect fit bomb.xlsx -o out", ""),
    "model file": ("inflect predict bomb.xlsx in", "a\tN;PL\n"),
    "listed candidates": WIDE + "ws.Parallel(gen, [g.Custom(len)]).fit([('patakabada', 'pat')])",
    "forms of an input": WIDE + "ws.Parallel(gen, [g.Max()]).with_weights([1]).forms('patakabada')",
    "endless derivations": GRAMMAR + "gen = g.Gen(sounds, g.Insert('t', '_ V')); "
    "ws.HarmonicSerialism(gen, [g.Dep()]).with_weights([-8]).candidates('apt')",
    "pattern": WIDE + "ws.Parallel(gen, [g.Markedness('p' + ' []' * 20)])",
    "GEN with the constraints": WIDE
    + "ws.Parallel(gen, [g.Markedness(s + ' []' * 9) for s in 'ptkbdg']).fit([('patakaba', 'a')])",
}

with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    ws.AffixTransducer().fit([("a", "N;PL", "as")]).save("model")
    with Path("huge").open("wb") as sparse:
        sparse.truncate(3 * 10**9)
    with (
        zipfile.ZipFile("bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb,
        bomb.open("model.json", "w", force_zip64=True) as member,
    ):
        for _ in range(300):
            member.write(b" " * 10**7)
    header("Limit", "Seconds", "Peak MB", "Message")
    for name, case in CASES.items():
        if isinstance(case, tuple):
            Path("in").write_text(case[1], encoding="utf-8")
            case = f"main({case[0].split()})"
        try:
            cost = python("-c", CAPPED.format(case), status=2)
            row(
                name,
                f"{cost.seconds:.1f}",
                f"{cost.megabytes:.0f}",
                cost.messages.splitlines()[-1][-70:],
            )
        except AssertionError as error:
            row(name, "not refused", "", str(error)[-200:].replace("\n", " "))
