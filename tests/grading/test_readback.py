import numpy as np
from sklearn.linear_model import LinearRegression

from autograder import Exercise, Model
from autograder.authoring.key import Key
from autograder.grading.readback.templated import PublicKey


def test_a_model_is_read_back_on_the_inputs_of_its_form_check_alone():
    exercise, x = Exercise(), np.arange(40.0)

    @exercise.question(points=1, solution="")
    def model(x):
        return Model(LinearRegression().fit(x[:, None], 2 * x), x + 0.5)

    def inputs(key):
        (form,) = key.expected(exercise.questions["model"]).forms
        (column,) = form["probe"]["columns"].values()
        return column

    key = Key(exercise, {"x": x.tolist()}, seed=1)
    (shown,) = key.expected(exercise.questions["model"]).form["probe"]["columns"].values()
    assert inputs(PublicKey(key)) == shown
    assert len(shown) < len(inputs(key))
