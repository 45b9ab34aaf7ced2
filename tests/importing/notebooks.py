"""Solved notebooks, as untidy as real ones. Their data are invented."""

import json

from tests.classroom import code, prose

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
HEIGHTS = [162.5, 171.0, 158.2, 180.4, 175.9, 166.3]
FLATS = "ville;surface;loyer\nÉvry;31,5;620\nLyon;48,0;910\nÉvry;;540\nLyon;22,5;555\nÉvry;64,0;1010\nLyon;70,5;1290\n"


def save(path, cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}))
    return path


LAB = [
    prose(
        "# Lab 3: heights\n\nWe write $\\frac{a}{b}$, $x << y$ and {{ braces }}."
        "\n::: note\n\n![map](attachment:map.png)"
    )
    | {"attachments": {"map.png": {"image/png": PIXEL}}},
    code("%matplotlib inline\n!pip install numpy\nimport numpy as np\nimport matplotlib.pyplot as plt"),
    code(f"# In centimetres\nheights = np.array({HEIGHTS})\nlimit = 170  # who is tall\nflags = 1 << 3"),
    prose("## Question 1: Centre and spread (3 points)\n\nCompute the mean and the standard deviation."),
    code(
        'm = heights.mean()\ns = np.sqrt(((heights - m) ** 2).mean())\nprint(f"Mean: {m:.1f}, spread: {s:.2f}")'
    ),
    prose("The mean is 169.05 cm, as expected.\n\nNow the tall ones."),
    prose("How many are taller than the limit? Store it in `result`."),
    code("result = 0\nfor height in heights:\n    if height > limit:\n        result += 1\nresult"),
    prose("Compute the largest standard score, in `result`."),
    code("%%time\nresult = ((heights - m) / s).max()\nprint(result)"),
    prose("Write a function `centre(values)`."),
    code("def centre(values):\n    return values - values.mean()\n\nprint(centre(heights))"),
    prose("We simulate the weights."),
    code("weights = heights - 100 + np.random.normal(0, 4, len(heights))"),
    prose("Fit a line, with slope `a` and intercept `b`, and plot it."),
    code(
        "a, b = np.polyfit(heights, weights, 1)\nplt.scatter(heights, weights)\nplt.plot(heights, a * heights + b)"
    ),
    prose("Estimate the standard error of the median by the bootstrap."),
    code(
        "medians = [np.median(np.random.choice(heights, 6)) for _ in range(50)]\nprint('Error:', np.std(medians))"
    ),
    prose("What is the range?"),
    code("heights.max() - heights.min()"),
    prose("Is the sample large enough?\n\n**Answer:** No, six is too few."),
    code("import no_such_package"),
    prose("![lost](lost.png)"),
]

TP = [
    prose("Les loyers de quelques logements sont dans le fichier joint."),
    code(
        "import pandas as pd\nfrom math import *\n"
        "df = pd.read_csv('data/loyers.csv', sep=';', decimal=',')\ndf.head()"
    ),
    code("df = df.dropna()"),
    prose("Calculez le loyer moyen par ville."),
    code("table = df.groupby('ville')['loyer'].mean()\ntable"),
    prose("Quel est l'écart type des prix au m² ?"),
    code(
        "df['prix'] = df['loyer'] / df['surface']\nécart = sqrt(df['prix'].var())\n"
        "print('Écart type :', round(écart, 2))"
    ),
    code(
        "# Calculez la part des tirages qui sont positifs\nimport numpy as np\nrng = np.random.default_rng(4)\n"
        "z = rng.normal(size=400)\npart = (z > 0).mean()"
    ),
]

TP += [
    prose("Ajustez la droite du loyer sur la surface, `droite`."),
    code(
        "from sklearn.linear_model import LinearRegression\nX = df[['surface']].values\n"
        "droite = LinearRegression().fit(X, df['loyer'])"
    ),
    prose("Quels sont les logements de Lyon ? Gardez-les dans `df`."),
    code("df = df[df['ville'] == 'Lyon']"),
]


def marked(cell, **marks):
    return cell | {"metadata": {"nbgrader": {"grade_id": "id", **marks}}}


MARKED = [
    marked(
        code(
            "import csv\nwith open('/content/marks.csv') as f:\n    marks = [float(r[0]) for r in csv.reader(f)]"
        ),
        locked=True,
    ),
    prose("## Part 1\nCompute the mean."),
    marked(
        code(
            "n = len(marks)\n### BEGIN SOLUTION\n# secret\ntotal = sum(marks)\n# secret too\n### END SOLUTION\n"
            "mean = total / n\nprint(mean)"
        ),
        solution=True,
    ),
    marked(
        code("assert mean > 0\n### BEGIN HIDDEN TESTS\nassert abs(mean - 12) < 1e-6\n### END HIDDEN TESTS"),
        grade=True,
        points=2,
    ),
    prose("## Part 2\nShrink them towards it."),
    marked(
        code(
            "def shrink(v, by=0.25):\n    ### BEGIN SOLUTION\n    secret = [(1 - by) * t + by * mean for t in v]\n"
            "    ### END SOLUTION\n    return secret"
        ),
        solution=True,
    ),
    marked(
        code("assert len(shrink([1., 2.])) == 2\nassert shrink([3., 5.], 0) == [3, 5]"), grade=True, points=3
    ),
    marked(prose("Why?\n=== BEGIN MARK SCHEME ===\nOne point\n=== END MARK SCHEME ==="), task=True, points=2),
]
