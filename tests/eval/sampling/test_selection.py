import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.data.typology.files import read_languages
from wugsmith.eval import sampling


def distance(first, second):
    both = first.notna() & second.notna()
    return (first != second)[both].mean() ** 0.5


@pytest.mark.parametrize(("method", "goal"), [("maxsum", np.mean), ("maxmin", min)])
@pytest.mark.parametrize("held", [0, 1])
def test_diverse_samples_by_brute_force(toy_world, method, goal, held):
    values = ws.data.load_typology().values
    apart = {(a, b): distance(values.loc[a], values.loc[b]) for a, b in combinations(toy_world, 2)}
    have, others = toy_world[:held], toy_world[held:]
    best = max(
        goal([apart[p] for p in combinations([*have, *own], 2)]) for own in combinations(others, 4)
    )
    found = sampling.select(4, method, have=have)
    assert found.glottocode.nunique() == 4 + held
    figure = found.attrs["mpd" if method == "maxsum" else "smallest_distance"]
    assert figure == pytest.approx(best / max(apart.values()))


def test_random_and_stratified(toy_world):
    draws = [tuple(sampling.select(3, "random", seed=seed).glottocode) for seed in (0, 0, 1)]
    assert draws[0] == draws[1] != draws[2]
    for seed in range(5):
        found = sampling.select(5, "stratified", seed=seed)
        assert found.family.value_counts().to_dict() == {"Big": 2, "Small": 2, "Langl": 1}
        assert sampling.select(2, "stratified", have="qaa", seed=seed).family.is_unique
        lengths = dict(zip(toy_world, [3.0] * 11 + [9.0], strict=True))
        assert toy_world[-1] in set(
            sampling.select(2, "stratified", by=lengths, seed=seed).glottocode
        )
    assert len(sampling.select(12)) == 12
    with pytest.raises(ws.InputError, match="from 1 to 2"):
        sampling.select(3, among=["qaa", "Langb"])


def test_names(toy_world):
    assert set(ws.data.find_languages(["qaa", "LANGA", " lang1000"]).index) == {"lang1000"}
    assert ws.data.load_typology().find("upper-langa") == ["lang1000"]
    with pytest.raises(ws.InputError, match=r"the nearest are Langc \(lang1002\)"):
        ws.data.find_languages("Lagnc")
    with pytest.raises(ws.InputError, match=r"may be Langa.*Langb"):
        ws.data.find_languages("Twin")


def test_diversity_of_a_user_s_table(toy_world, write):
    table = (
        "My survey\nLanguage;order;tone;length\nqaa;SOV;yes;0,5\nqba;SVO;Yes;1,0\nqla;VSO;?;1,5\n"
    )
    found = sampling.diversity(["qaa", "qba"], write(table))
    assert found["mpd"] == pytest.approx((1.25 / 3) ** 0.5)
    assert (found["feature_coverage"], found["feature_entropy"]) == (3 / 4, 0.5)
    assert found["feature_jaccard"] == pytest.approx((2 / 3 + 1) / (4 / 3 + 1))
    assert found["missing_families"] == ["Langl"]
    with pytest.raises(ws.InputError, match="the nearest are"):
        ws.data.load_typology(write(table.replace("qla", "Lang")))


def test_cldf_under_other_column_names(toy_world, write, run):
    def table(kind, url, **columns):
        terms = "http://cldf.clld.org/v1.0/terms.rdf#"
        listed = [{"name": name, "propertyUrl": terms + term} for name, term in columns.items()]
        return {"dc:conformsTo": terms + kind, "url": url, "tableSchema": {"columns": listed}}

    tables = [
        table("LanguageTable", "lects.csv", key="id", gc="glottocode"),
        table(
            "ValueTable", "data.csv", lect="languageReference", f="parameterReference", v="value"
        ),
    ]
    folder = write(json.dumps({"tables": tables}), "cldf-metadata.json").parent
    write("key,gc\n1,lang1000\n2,lang1001\nown,\n", "lects.csv")
    write("lect,f,v\n1,a,x\n1,b,x\n2,a,x\n2,b,y\nown,a,y\nown,b,y\n", "data.csv")
    found = json.loads(run("sample", "select", "-k", 2, "--source", folder, "--json").out)
    assert (found["languages"], found["mpd"]) == (["lang1000", "own"], 1)


def test_a_code_is_no_header(write):
    assert read_languages(write("fin\niso\neng")).language.tolist() == ["fin", "iso", "eng"]


def test_means_count_each_family_once(toy_world):
    results = pd.DataFrame({"language": ["qaa", "qaa", "qba", "qla"], "value": [0, 0.2, 0.1, 1]})
    row = ws.eval.overall_means(results.assign(model="edit")).loc["edit"]
    assert row.tolist() == pytest.approx([3, 2, 0.4, 0.1, 1, 0.55, 0.1, 1])


def test_domain_matrix():
    domains = {end: ([("ka", "PL", "ka" + end)], [("ta", "PL", "ta" + end)]) for end in "sn"}
    matrix = ws.eval.domain_matrix(lambda rows: ws.AffixTransducer().fit(rows), domains)
    assert matrix.to_numpy().tolist() == [[1, 0], [0, 1]]


def test_published_figures(real_data):
    assert sampling.select(20).attrs["mpd"] > 0.862
    assert sampling.select(20, "maxmin").attrs["smallest_distance"] > 0.7654
    assert ws.data.load_typology().values.shape == (2467, 201)
    assert [len(sampling.select(method=f"wals{size}")) for size in (100, 200)] == [99, 199]
    for name, score in {"ud": 0.650, "xnli": 0.598, "xcopa": 0.608, "tydiqa": 0.525}.items():
        lengths = ws.data.load("word_lengths", "world", name).word_length
        assert sampling.minmax_jaccard(lengths) == pytest.approx(score, abs=5e-4)


@pytest.mark.filterwarnings("ignore:left out")
def test_every_language_of_the_catalogue_is_known(real_data):
    names = [
        n for n in ws.data.datasets().name if "world" not in ws.data.catalogue.dataset(n).files
    ]
    assert sampling.diversity(names)["n"] > 80
    assert ws.data.find_languages(["jap", "heb_unvoc", "old-irish"]).iso.tolist() == [
        "jpn",
        "heb",
        "sga",
    ]
    assert len(ws.data.load_typology(real_data / "cldf-datasets/wals").values) > 2000
