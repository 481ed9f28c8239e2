"""Fit the shipped profiles, as `sgraph fit` does but from the plain defaults.

    python scripts/fit_profiles.py DATA

The graphs in scripts/labelled are model-labelled from frames of public clips. Kinds that use no
language model go to general.toml, which serves every model. `falling` keeps its plain weights:
nearly everyone who goes down in these clips falls, which is far from so in real footage.
"""

import argparse
from pathlib import Path

from sgraph.extract.settings import Settings
from sgraph.fit import labels
from sgraph.fit.run import fit
from sgraph.models.loading import SMOL
from sgraph.models.profiles import FOLDER, Profile, plain_profile

GENERAL = ("pictured", "detected")
HEADER = "# From scripts/fit_profiles.py, with SmolVLM2-500M. default.toml explains the names.\n"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    clips = list(labels.read([Path(__file__).with_name("labelled")], parser.parse_args().data))
    found = fit(clips, Settings(model=SMOL), plain_profile())
    fitted = {kind: w for kind, w in found.profile.weights.items() if kind != "falling"}
    for name, pattern, own in (("general", "*", False), ("smolvlm", "*smolvlm*", True)):
        weights = {k: w for k, w in fitted.items() if k.startswith(GENERAL) != own}
        text = Profile(models=(pattern,), weights=weights).text()
        (FOLDER / f"{name}.toml").write_text(HEADER + text)
    for kind in found.kinds:
        print(kind)
