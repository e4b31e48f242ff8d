"""The three main jobs, on bundled samples."""

from pathlib import Path

from wugsmith.experiments import demo_children, demo_grammars, demo_inflection

JOBS = {
    "Inflection: the ten likeliest forms": demo_inflection,
    "Serial and parallel grammars, compared by likelihood": demo_grammars,
    "Children's errors": demo_children,
}


def run(out: Path) -> None:
    """Print each job's result, and save its models, tables and plots in the folder `out`."""
    out.mkdir(parents=True, exist_ok=True)
    for title, job in JOBS.items():
        print(f"\n{title}\n{'=' * len(title)}", flush=True)
        job.run(out)
