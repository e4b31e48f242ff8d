"""The wug model against people's judgements, and its speed.

The settings were chosen on Albright & Hayes's ratings, so only the other two sets test them.
`mgl` is minimal generalisation, by the predictions that its authors published.
"""

import time

import pandas as pd
from common import cases, command, header, row

import wugsmith as ws

SETS = {"albright_hayes": "Albright & Hayes", "eng": "English, 2021", "deu": "German, 2021"}


def rated_items(name):
    items = pd.read_csv(cases() / "wug" / name / "judgements.tsv", sep="\t", keep_default_na=False)
    if "core" in items:
        items = items[items.core == 1].assign(rating=lambda core: core.adjusted_rating)
    return items


def main():
    header("", "response", "forms", "n", "Pearson r", "95% interval", "mgl")
    for name, title in SETS.items():
        model = ws.WugModel().fit(ws.data.read_unimorph(cases() / "wug" / name / "lexicon.tsv"))
        items = rated_items(name)
        own = ws.eval.correlate_judgements(ws.eval.judge(model, items))
        peer = ws.eval.correlate_judgements(items.assign(score=items.mgl, probability=items.mgl))
        for found, mgl in zip(own.itertuples(), peer.pearson_r, strict=True):
            interval = f"{found.pearson_low:.2f} to {found.pearson_high:.2f}"
            figures = f"{found.pearson_r:.3f}", interval, f"{mgl:.3f}"
            row(title, found.response, found.type, found.n, *figures)

    header("", "verbs", "forms", "Python, CPU s", "command, CPU s", "MB")
    for name, title in SETS.items():
        paths = [cases() / "wug" / name / f"{part}.tsv" for part in ("lexicon", "judgements")]
        lexicon, items = ws.data.read_unimorph(paths[0]), pd.read_csv(paths[1], sep="\t")
        start = time.process_time()
        ws.WugModel().fit(lexicon).judge(items)
        seconds, cost = time.process_time() - start, command("wug", *paths)
        figures = f"{seconds:.2f}", f"{cost.cpu_seconds:.2f}", f"{cost.megabytes:.0f}"
        row(title, f"{len(lexicon):,}", len(items), *figures)


if __name__ == "__main__":
    main()
