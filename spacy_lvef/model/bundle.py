"""A model, and its file: a numpy archive with a JSON header and no pickle."""

import io
import json
import zipfile
import zlib
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import LvefError
from ..learning.weights import N_SLOTS, Weights
from ..rules.reader import Reader, default_cues
from ..rules.site import SiteRules
from ..text.windows import Cues
from .features import check_groups
from .migration import SHIPPED_STATUS, from_version_1
from .status import StatusWeights
from .tagger import AnyTagger, Interpolation, Tagger

FORMAT_VERSION = 2
FILE_NAME = "weights.npz"
SHIPPED = Path(__file__).parent.parent / "pretrained" / FILE_NAME

_Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Model:
    """Without `tagger` the rules give the spans, without `status` they give each value's status, and
    without `calibration` there is no confidence."""

    reader: Reader = field(default_factory=Reader)
    tagger: AnyTagger | None = None
    status: StatusWeights | None = None
    calibration: tuple[float, ...] | None = None
    trained_on: frozenset[int] = frozenset()  # see fingerprints.py
    rules_fingerprint: str | None = None  # of the rules that the shipped weights were trained on

    def with_rules(self, site: SiteRules) -> "Model":
        """With a site's rules added to those that it has."""
        return replace(self, reader=Reader(self.reader.site | site, self.reader.cues))

    def to_bytes(self) -> bytes:
        arrays: _Arrays = {}
        defaults = asdict(default_cues())
        header = {
            "version": FORMAT_VERSION,
            "site_rules": self.reader.site.to_json(),
            # Only what differs from the default, so that a saved model gains from new cues.
            "cues": {name: own for name, own in asdict(self.reader.cues).items() if own != defaults[name]},
            "rules_fingerprint": self.rules_fingerprint,
            "tagger": self.tagger and _store_tagger(self.tagger, arrays),
            "status": self.status and _store_status(self.status, arrays),
            "calibration": self.calibration,
        }
        arrays["trained_on"] = np.array(sorted(self.trained_on), np.uint32)
        arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
        file = io.BytesIO()
        np.savez_compressed(file, **arrays)  # type: ignore[arg-type]
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes, name: str = "The model") -> "Model":
        try:
            arrays = dict(np.lib.npyio.NpzFile(io.BytesIO(content), allow_pickle=False))
            header = json.loads(arrays["header"].tobytes())
            if header["version"] == 1:
                header = from_version_1(header, arrays)
            if (version := header["version"]) == FORMAT_VERSION:
                cues = Cues.from_json(asdict(default_cues()) | header["cues"])
                return cls(
                    Reader(SiteRules.from_json(header["site_rules"]), cues),
                    header["tagger"] and _restore_tagger(header["tagger"], arrays),
                    header["status"] and _restore_status(header["status"], arrays),
                    header["calibration"] and tuple(header["calibration"]),
                    trained_on=frozenset(map(int, arrays.get("trained_on", ()))),
                    rules_fingerprint=header["rules_fingerprint"],
                )
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            LookupError,
            RuntimeError,
            TypeError,
            ValueError,
        ) as error:
            raise LvefError(f"{name}: the weights are damaged or are not spacy-lvef's ({error}).") from None
        raise LvefError(
            f"{name}: the weights have format version {version}, and this spacy-lvef reads those "
            f"up to {FORMAT_VERSION}. Upgrade spacy-lvef."
        )

    @classmethod
    def load(cls, source: str | Path | None = None) -> "Model":
        """The shipped model, or that of a weights file, a pipeline's folder or an installed pipeline."""
        if source is None:
            return _shipped()
        path = find_weights(source)
        return cls.from_bytes(path.read_bytes(), str(path))


@cache
def _shipped() -> Model:
    model = Model.load(SHIPPED)
    return replace(model, status=model.status and replace(model.status, is_shipped=True))


def find_weights(source: str | Path) -> Path:
    path = Path(source)
    if not path.exists() and str(source).isidentifier() and (spec := find_spec(str(source))) and spec.origin:
        path = Path(spec.origin).parent
        if source == "en_lvef" and not any(path.rglob(FILE_NAME)):
            return SHIPPED  # our own en_lvef holds no second copy
    if not path.exists():
        raise LvefError(f"{source}: no such model file, folder or installed pipeline.")
    found = [path] if path.is_file() else sorted(path.rglob(FILE_NAME))
    if len(found) != 1:
        raise LvefError(f"{source}: expected one {FILE_NAME} inside, found {len(found)}.")
    return found[0]


def _store_weights(weights: Weights, arrays: _Arrays) -> dict[str, str]:
    names = {part: f"{part}{len(arrays)}" for part in ("slots", "gains", "transitions")}
    arrays.update({name: getattr(weights, part) for part, name in names.items()})
    return names


def _restore_weights(names: dict[str, str], arrays: _Arrays) -> Weights:
    weights = Weights(**{part: arrays[name] for part, name in names.items()})
    fits = weights.gains.shape == (len(weights.slots), len(weights.transitions) - 1)
    if not fits or weights.slots.max(initial=0) >= N_SLOTS or not np.isfinite(weights.gains).all():
        raise ValueError("its arrays don't fit together")
    return weights


def _store_status(status: StatusWeights, arrays: _Arrays) -> str | dict[str, Any]:
    """A model that learnt no status uses whichever is shipped when it is loaded."""
    if status.is_shipped:
        return SHIPPED_STATUS
    return {
        "weights": _store_weights(status.weights, arrays),
        "rules": sorted(status.rules),
        "doubted": sorted(status.doubted),
    }


def _restore_status(record: Any, arrays: _Arrays) -> StatusWeights | None:
    if record == SHIPPED_STATUS:
        return _shipped().status
    weights, doubted = _restore_weights(record["weights"], arrays), frozenset(record["doubted"])
    return StatusWeights(weights, frozenset(record["rules"]), doubted=doubted)


def _store_tagger(tagger: AnyTagger, arrays: _Arrays) -> dict[str, Any]:
    if isinstance(tagger, Interpolation):
        return {
            "alpha": tagger.alpha,
            "mixed": [_store_tagger(t, arrays) for t in (tagger.source, tagger.target)],
        }
    return {
        "labels": tagger.labels,
        "groups": tagger.groups,
        "weights": _store_weights(tagger.weights, arrays),
        "rules": sorted(tagger.rules),
        "earlier": [_store_tagger(model, arrays) for model in tagger.earlier],
        "floor": tagger.floor,
    }


def _restore_tagger(record: dict[str, Any], arrays: _Arrays) -> AnyTagger:
    if "alpha" in record:
        source, target = (_restore_tagger(part, arrays) for part in record["mixed"])
        return Interpolation(source, target, record["alpha"])
    check_groups(record["groups"])
    earlier = tuple(_restore_tagger(part, arrays) for part in record["earlier"])
    weights, floor = _restore_weights(record["weights"], arrays), float(record["floor"])
    return Tagger(
        tuple(record["labels"]), tuple(record["groups"]), weights, frozenset(record["rules"]), earlier, floor
    )
