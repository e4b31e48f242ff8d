"""How the catalogue's tables of cognates are read, where the file alone does not say."""

import pandas as pd

from wugsmith.data.cognates.files import read_cognates
from wugsmith.data.files.table import StrPath


def read_sinitic(path: StrPath) -> pd.DataFrame:
    return read_cognates(path, "Middle Chinese (Baxter and Sagart 2014)")


def read_with_holes(path: StrPath) -> pd.DataFrame:
    return read_cognates(path, keep_holes=True)


def read_tokens(path: StrPath) -> pd.DataFrame:
    return read_cognates(path, columns={"ignore": ["VALUE", "FORM"]})
