import numpy as np
import pytest

from wugsmith.stochastic.pooling import Answers, Pool

OUTPUTS = list("abcdefgh")


class Table:
    def __init__(self, chances):
        self.logs = np.log(chances / chances.sum(1, keepdims=True))

    def rank(self, inputs, k):
        return [
            [(OUTPUTS[j], self.logs[i, j]) for j in np.argsort(-self.logs[i])[:k]] for i in inputs
        ]

    def score(self, inputs, outputs):
        return self.logs[list(inputs), list(map(OUTPUTS.index, outputs))]


@pytest.fixture
def pool():
    rng = np.random.default_rng(0)
    members = [Table(rng.dirichlet(np.full(8, 0.5), 400) + 1e-4) for _ in range(2)]
    return Pool(members, 2, np.array([0.5, 0.25, 0.25]))


def test_the_result_is_a_distribution_and_lists_agree_with_scores(pool):
    for input_ in range(5):
        scores = pool.score([input_] * 8, OUTPUTS)
        assert np.exp(scores).sum() == pytest.approx(1)
        assert dict(pool.rank([input_], 8)[0]) == pytest.approx(
            dict(zip(OUTPUTS, scores, strict=True))
        )


def test_weights_go_to_the_member_that_is_right(pool):
    rng = np.random.default_rng(1)
    answers = [rng.choice(OUTPUTS, p=np.exp(logs)) for logs in pool.members[0].logs]
    fitted = pool.fitted(Answers(range(400), answers))
    assert fitted.weights[1] > 0.5 and abs(fitted.weights[2]) < 0.2
    assert fitted.score(range(400), answers).mean() > pool.score(range(400), answers).mean()


def test_a_judge_reranks_a_single_member(pool):
    single = Pool(pool.members[:1], 8, np.array([0.5, 0.5, 0]), lambda _, o: np.array(o) == "c")
    fitted = single.fitted(Answers(range(400), ["c"] * 400))
    assert np.mean([ranking[0][0] == "c" for ranking in fitted.rank(range(400), 1)]) > 0.95


def test_a_known_prior_yields_only_to_many_answers(pool):
    rng = np.random.default_rng(1)
    answers = [rng.choice(OUTPUTS, p=np.exp(logs)) for logs in pool.members[0].logs]
    few, many = (pool.fitted(Answers(range(n), answers[:n]), known=pool.weights) for n in (20, 400))
    assert few.weights / few.weights.sum() == pytest.approx(pool.weights)
    assert many.weights[1] > 0.5 and abs(many.weights[2]) < 0.2
    firsts = [ranking[0][0] for ranking in pool.members[1].rank(range(100), 1)]
    refuted = pool.fitted(Answers(range(100), firsts), known=pool.weights)
    assert refuted.weights[2] > 3 * abs(refuted.weights[1])
