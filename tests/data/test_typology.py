import json

import pytest

import wugsmith as ws

TERMS = "http://cldf.clld.org/v1.0/terms.rdf#"


def values_of(source, **options):
    return ws.data.load_typology(source, **options).values.fillna("").to_dict("list")


def test_a_code_is_the_category_however_the_value_is_worded(toy_world, write):
    a, b, c, d = toy_world[:4]
    rows = f"{a},F,verb last,F-1\n{b},F,SOV,F-1\n{c},F,,F-2\n{d},F,?,\n"
    path = write("Language_ID,Parameter_ID,Value,Code_ID\n" + rows, "values.csv")
    assert values_of(path) == values_of(path.parent) == {"F": ["1", "1", "2", ""]}


@pytest.mark.parametrize("level", ["column", "table"])
def test_declared_nulls(toy_world, write, level):
    a, b, c = toy_world[:3]
    write(f"Lect,Trait,State\n{a},F,unknown\n{b},F,NA\n{c},F,yes\n{c},F,unknown\n", "data.csv")
    terms = {"Lect": "languageReference", "Trait": "parameterReference", "State": "value"}
    columns = [{"name": name, "propertyUrl": TERMS + term} for name, term in terms.items()]
    table = {
        "url": "data.csv",
        "dc:conformsTo": TERMS + "ValueTable",
        "tableSchema": {"columns": columns},
    }
    (columns[-1] if level == "column" else table)["null"] = ["unknown", ""]
    assert values_of(write(json.dumps({"tables": [table]}), "metadata.json")) == {
        "F": ["", "na", "yes"]
    }


def test_what_a_table_of_features_leaves_out_is_noted(toy_world, write):
    a, b = toy_world[:2]
    path = write(f"F,Sprache,Notes\n1,{a},old\nNA,{b},new\n")
    with pytest.warns(UserWarning) as notes:
        assert values_of(path, columns={"language": "Sprache"}) == {"F": ["1", ""]}
    assert [str(note.message).split(": ")[1] for note in notes] == [
        "not using the column 'Notes'",
        "reading 'NA' as no value in 1 cell",
    ]
