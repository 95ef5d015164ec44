"""spaCy's view of the engine. Importing this registers the factories and the `Doc` extensions."""

from . import factories

__all__ = ["factories"]
