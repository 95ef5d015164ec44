"""Each folder imports only from those before it, and the engine never imports spaCy."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "spacy_lvef"
LAYERS = "text rules learning model clinical patients components io labelled adapting study cli"
LAYERS = LAYERS.split()


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_go_one_way(layer):
    imported = set()
    for path in (PACKAGE / layer).rglob("*.py"):
        dots = len(path.relative_to(PACKAGE).parts)
        imported.update(re.findall(rf"from \.{{{dots}}}(\w+)", path.read_text("utf-8")))
    above = [] if layer == "learning" else LAYERS[: LAYERS.index(layer)]  # the learner knows no domain
    assert imported <= {"errors", *above, layer}


def test_extract_does_without_spacy():
    code = "import sys, spacy_lvef; list(spacy_lvef.extract(['EF 35%'])); sys.exit('spacy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
