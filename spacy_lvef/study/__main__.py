"""The steps of project.yml. Each imports what it needs, so that the real corpus joins without the extra."""

import sys
from pathlib import Path

import srsly
import typer

from ..adapting.methods import METHODS
from ..errors import LvefError
from ..io.extras import require
from . import real
from .corpora import PARTS, Corpus, read_corpus

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)


@app.command()
def join_real(origin: str, manifest: Path, output: Path) -> None:
    """Download or read the real corpus's texts, verify each, and join them to their labels."""
    real.join(origin, manifest, output)
    print(f"Every text matches its checksum. Wrote {', '.join(real.SPLITS)} to {output}.")


@app.command()
def convert(folder: Path, manifest: Path, output: Path) -> None:
    """Split a corpus into source and target, each in its labelling scheme."""
    for module in ("scipy", "matplotlib", "build"):  # now, and not after the training
        require(module, "study")
    corpus = read_corpus(folder, manifest)
    corpus.save(output)
    for part in PARTS:
        notes = corpus.parts[part]
        print(f"{part}: {len(notes)} documents, {sum(len(note.spans) for note in notes)} spans in its scheme")


@app.command()
def configure(configs: Path, pos: bool, output: Path) -> None:
    """Write each method's config, with POS features from en_core_web_sm if POS is true."""
    from spacy.util import is_package, load_config

    from ..components.pipeline import with_pos

    if pos and not is_package("en_core_web_sm"):
        raise LvefError("POS features need en_core_web_sm. Run: python -m spacy download en_core_web_sm")
    output.mkdir(parents=True, exist_ok=True)
    for method in METHODS:
        config = load_config(configs / f"{method}.cfg")
        config["components"]["lvef"]["min_patients"] = 1  # the paper prunes nothing, and this text is public
        (with_pos(config) if pos else config).to_disk(output / f"{method}.cfg", interpolate=False)


@app.command()
def evaluate(corpus: Path, models: Path, output: Path) -> None:
    """Score the trained pipelines and the ruler."""
    from . import evaluation

    srsly.write_json(output, evaluation.evaluate(Corpus.load(corpus), models))


@app.command()
def experiment(corpus: Path, models: Path, seeds: int, output: Path) -> None:
    """Run the learning curves and the ablation."""
    from .experiments import run_experiments

    srsly.write_json(output, run_experiments(Corpus.load(corpus), models, seeds))


@app.command()
def report(corpus: Path, scores: Path, experiments: Path, output: Path) -> None:
    """Write report.md, report.json and the plot."""
    from .report import write_report

    write_report(Corpus.load(corpus), srsly.read_json(scores), srsly.read_json(experiments), output)
    print(f"Wrote {output / 'report.md'}")


@app.command()
def package(pipeline: Path, corpus: Path, output: Path) -> None:
    """Score a trained pipeline and build it into an en_lvef wheel."""
    from .wheel import build_wheel

    print(f"Wrote {build_wheel(pipeline, corpus, output)}")


if __name__ == "__main__":
    try:
        app()
    except (LvefError, OSError) as error:
        sys.exit(f"Error: {error}")
