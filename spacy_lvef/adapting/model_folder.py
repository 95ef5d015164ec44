"""Save a model as a spaCy pipeline, in a folder that appears whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..components.pipeline import PIPE_NAME, build_pipeline
from ..errors import LvefError
from ..model.bundle import FILE_NAME, Model


def check_destination(path: Path) -> None:
    """Fail now, before any training, if `save_pipeline` would."""
    with _staged(Model(), path, {}):
        pass


def save_pipeline(model: Model, path: Path, meta: dict[str, Any] | None = None) -> None:
    """Only an empty folder or an earlier model is replaced."""
    with _staged(model, path, meta or {}) as (new, target):
        earlier = new.with_name("earlier")
        try:
            if target.exists():
                new.chmod(target.stat().st_mode)
                target.rename(earlier)
            new.rename(target)
        finally:
            if earlier.exists() and not target.exists():
                earlier.rename(target)


@contextmanager
def _staged(model: Model, path: Path, meta: dict[str, Any]) -> Iterator[tuple[Path, Path]]:
    """The pipeline, saved beside its destination, and that destination."""
    target = path.resolve()
    if Path.cwd().is_relative_to(target):
        raise LvefError(f"{path} is or holds the current folder. Name a new folder for the model.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(".partial", f".{target.name[:100]}.", target.parent) as staging:
            new = Path(staging) / "new"
            build_pipeline(model, meta={"name": "lvef_adapted", **meta}).to_disk(new)
            if target.exists() and not _is_replaceable(target, new):
                raise LvefError(f"{path} exists and is not just an earlier model. Name another folder.")
            yield new, target
    except OSError as error:
        raise LvefError(f"cannot write {path}: {error.strerror}.") from None


def _is_replaceable(folder: Path, new: Path) -> bool:
    if not folder.is_dir():
        return False
    held = [path.relative_to(folder) for path in folder.rglob("*") if path.name != ".DS_Store"]
    is_model = (folder / PIPE_NAME / FILE_NAME).is_file()
    return not held or (is_model and all((new / name).exists() for name in held))
