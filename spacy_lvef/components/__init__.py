"""spaCy's view of the engine. Importing this registers the factories and the extensions.

Every `spacy.blank()` does, so what is imported here must not import the engine until it is called.
"""

from . import extensions, factories

__all__ = ["extensions", "factories"]
