from pathlib import Path

import click
from tagtide.ranking.learned.weights import Weights
from tagtide.ranking.rankers import WEIGHTS_FOLDER

from .school import School


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    """Train on the corpora in the folder DATA, and replace the shipped weights."""
    school = School(data)
    Weights(school.train([None])[None], school.prior.table).save(WEIGHTS_FOLDER)
    click.echo(f"Wrote {WEIGHTS_FOLDER}.")


main()
