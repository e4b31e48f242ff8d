import openpyxl
import pandas as pd

from wugsmith.data import read_table
from wugsmith.data.files.writing import write_workbook


def test_forms_in_a_workbook_stay_text(tmp_path):
    forms = ["-ka", "=ma", "+i", "007", "#N/A", "TRUE", None]
    write_workbook(pd.DataFrame({"=form": forms, "n": range(7)}), path := tmp_path / "a.xlsx")
    cells = [row[0] for row in openpyxl.load_workbook(path).active.iter_rows(max_row=7)]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        (form, "s") for form in ["=form", *forms[:-1]]
    ]
    assert read_table(path).rows[1:] == [[form or "", str(n)] for n, form in enumerate(forms)]
