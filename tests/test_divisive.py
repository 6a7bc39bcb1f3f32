import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from promises import assert_follows_scikit_learn, assert_interruptible
from scipy.cluster.hierarchy import is_valid_linkage
from sklearn.exceptions import ConvergenceWarning
from sklearn.tree import DecisionTreeRegressor

from protosom import DivisiveClustering


def squared_distances(table, w, intervals):
    """Between all pairs of rows, each variable scaled at the root."""
    total = 0
    ends = [end for pair in intervals.values() for end in pair]
    for pair in [*intervals.values(), *([name] for name in table if name not in ends)]:
        column = table[pair[0]]
        if column.dtype == "category":
            Z = pd.get_dummies(column.cat.codes).to_numpy(float)
            Z = Z / np.sqrt(w @ Z)
            total += ((Z[:, None] - Z) ** 2).sum(axis=2)
        else:
            x = table[list(pair)].to_numpy(float)
            x = np.where(np.isnan(x), w @ np.nan_to_num(x) / (w @ ~np.isnan(x)), x)
            squares = np.abs(x[:, None] - x).max(axis=2) ** 2
            total += squares / (w @ squares @ w / 2)
    return total


def questions(table, w, intervals):
    """Every question's answers, on all rows."""
    ends = [end for pair in intervals.values() for end in pair]
    columns = [table[list(pair)].mean(axis=1) for pair in intervals.values()]
    for column in columns + [table[name] for name in table if name not in ends]:
        if column.dtype != "category":
            x = column.fillna(w @ column.fillna(0) / (w @ column.notna())).to_numpy()
            yield from (x <= value for value in x)
            continue
        codes = column.cat.codes.to_numpy()
        if column.cat.ordered:
            yield from (codes <= code for code in set(codes))
            yield from ((codes <= code) & (codes >= 0) for code in set(codes))
        else:
            for size in range(1, len(set(codes))):
                yield from (
                    np.isin(codes, part)
                    for part in itertools.combinations(set(codes), size)
                )


def exhaustive(table, k, weights, intervals):
    w = weights / weights.sum()
    d2 = squared_distances(table, w, intervals)
    asked = list(questions(table, w, intervals))

    def inertia(members):
        return (w * members) @ d2 @ (w * members) / (2 * w @ members)

    leaves, heights = [np.ones(len(table), bool)], []
    for _ in range(k - 1):
        gain, at, yes = max(
            (
                (inertia(leaf) - inertia(leaf & yes) - inertia(leaf & ~yes), at, yes)
                for at, leaf in enumerate(leaves)
                for yes in asked
                if (leaf & yes).any() and (leaf & ~yes).any()
            ),
            key=lambda found: found[0],
        )
        leaf = leaves.pop(at)
        leaves += [leaf & yes, leaf & ~yes]
        heights.append(gain)
    return np.argmax(leaves, axis=0), heights, inertia(np.ones(len(table)))


def by_first_row(labels):
    return pd.factorize(labels)[0]


def mixed_table(rng, kinds, n=40):
    columns, intervals = {}, {}
    for j, kind in enumerate(kinds):
        name = f"v{j}"
        if kind == "i":
            low = rng.normal(size=n)
            columns |= {
                f"{name}_lo": low,
                f"{name}_hi": low + 2 * rng.exponential(size=n),
            }
            intervals[name] = (f"{name}_lo", f"{name}_hi")
        elif kind in "xg":
            columns[name] = np.where(
                (kind == "g") & (rng.random(n) < 0.2),
                np.nan,
                rng.normal(size=n).round(1),
            )
        else:
            levels = list("dcba") if kind != "m" else list(range(30))
            codes = rng.integers(-1, len(levels), n)
            columns[name] = pd.Categorical.from_codes(
                codes, levels, ordered=kind != "n"
            )
    return pd.DataFrame(columns), intervals


@pytest.mark.kernel
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "kinds",
    ["x", "xxg", "x" * 19, "ooo", "nnx", "i", "iii", "ino", "xgoni", "mxxx", "mmnxi"],
)
def test_matches_an_exhaustive_search(rng, kinds, weighted):
    table, intervals = mixed_table(rng, kinds)
    weights = rng.uniform(0.1, 3, len(table)) if weighted else np.ones(len(table))
    labels, heights, total = exhaustive(table, 5, weights, intervals)

    model = DivisiveClustering(5, intervals=intervals).fit(
        table, sample_weight=weights if weighted else None
    )

    assert_allclose(model.heights_, heights, rtol=1e-10)
    assert_array_equal(by_first_row(model.labels_), by_first_row(labels))
    assert_allclose(model.within_inertia_, total - np.cumsum([0, *heights]))
    assert_allclose(model.explained_inertia_, np.cumsum([0, *heights]) / total)
    assert_array_equal(model.predict(table), model.labels_)
    for k, rule in enumerate(model.rules_):
        assert_array_equal(rule.mask(table), model.labels_ == k)


@pytest.mark.parametrize(
    "name",
    [
        "protein",
        "dogs",
        "dogs_6vars",
        "wine_loire",
        "gironde_housing",
        "china_monthly_mean",
        "equality_case",
    ],
)
def test_matches_r_divclust(reference, name):
    oracle = reference.oracle(f"divclust_{name}")
    table = reference.table(oracle["data"].removesuffix(".csv"))
    names = (
        (table.index + 1).astype(str) if name == "equality_case" else table.iloc[:, 0]
    )
    table, splits = table[oracle["columns"]], oracle["splits"]

    model = DivisiveClustering(len(splits) + 1).fit(table)

    assert_allclose(model.heights_, [split["height"] for split in splits], rtol=1e-11)
    assert_allclose(
        100 * model.explained_inertia_[1:], [split["explained_pct"] for split in splits]
    )
    merges = model.linkage_matrix_[::-1, :2].astype(int)
    for ours, children, theirs in zip(model.tree_.splits, merges, splits, strict=True):
        if theirs["tied_with_other_split"]:
            continue
        sides = [
            sorted(names[model.node_rules_[child].mask(table)]) for child in children
        ]
        assert sorted(sides) == sorted(
            sorted(np.atleast_1d(theirs[side])) for side in ("left", "right")
        )
        assert table.columns[ours.variable] in theirs["equivalent_variables"]


def test_a_tie_goes_to_the_variable_that_it_explains_best():
    table = pd.DataFrame(
        {"group": list("aabb"), "loose": [0, 4, 6, 10], "tight": [0, 1, 9, 10]}
    )
    assert str(DivisiveClustering().fit(table).rules_[0]) == "tight ≤ 5"


def test_a_tie_goes_to_the_lowest_cut_and_the_oldest_leaf():
    assert DivisiveClustering(2).fit([[0], [1], [2]]).labels_.tolist() == [0, 1, 1]
    assert DivisiveClustering(3).fit([[0], [1], [10], [11]]).labels_.tolist() == [
        0,
        1,
        2,
        2,
    ]


def test_large_tables_match_a_regression_tree(rng):
    from sklearn.tree import DecisionTreeRegressor

    X = rng.normal(size=(30_000, 5)).round(3) * [1, 2, 3, 2, 1] + 100
    leaves = DecisionTreeRegressor(max_leaf_nodes=20).fit(X, X).apply(X)
    fits = [DivisiveClustering(20, scale=False, n_threads=n).fit(X) for n in (1, 2, 7)]
    for model in fits:
        assert_array_equal(by_first_row(model.labels_), by_first_row(leaves))
        assert_array_equal(model.heights_, fits[0].heights_)


def test_values_that_differ_only_in_their_last_bits(rng):
    steps = rng.permutation(np.r_[0:300, 700:1000])
    X = np.r_[1 + steps * 2.0**-52, -5][:, None]
    labels = DivisiveClustering(3).fit(X).labels_
    assert_array_equal(labels[:-1], 1 + (steps > 500))


def test_weights_are_repeats(rng):
    table, intervals = mixed_table(rng, "xgoni")
    weights = rng.integers(0, 4, len(table))
    model = DivisiveClustering(6, intervals=intervals)
    repeated = model.fit(table.loc[table.index.repeat(weights)])
    rules, heights = list(map(str, repeated.rules_)), repeated.heights_
    model.fit(table, sample_weight=weights * 1000)
    assert list(map(str, model.rules_)) == rules
    assert_allclose(model.heights_, heights)


def test_intervals_of_no_width_are_numbers(rng):
    X = rng.normal(size=(50, 2))
    intervals = DivisiveClustering(6, intervals={"a": (0, 2), "b": (1, 3)}).fit(
        np.tile(X, 2)
    )
    assert_allclose(intervals.heights_, DivisiveClustering(6).fit(X).heights_)


def test_many_categories_are_cut_along_their_principal_axis(rng):
    town = rng.integers(30, size=2000)
    rich = np.isin(town, rng.permutation(30)[:11])
    table = pd.DataFrame({"town": town.astype(str)})
    table[["a", "b", "c"]] = rich[:, None] + rng.normal(size=(2000, 3))
    assert_array_equal(
        by_first_row(DivisiveClustering().fit(table).labels_), by_first_row(rich)
    )


def test_a_thousand_categories_take_no_column_each(rng):
    codes = rng.integers(1000, size=1_100_000)  # With one each, this is over the limit.
    table = pd.DataFrame({"rank": pd.Categorical(codes, ordered=True)})
    table["x"] = table["y"] = codes >= 300
    model = DivisiveClustering().fit(table)
    assert_array_equal(model.labels_, codes >= 300)
    assert_allclose(model.heights_, [3])


@pytest.mark.kernel
def test_a_wide_table_matches_a_regression_tree(rng):
    X = rng.normal(size=(30, 300)).astype(np.float32).astype(float)
    X[0] *= 2.0**20
    X[7] = X[3]
    weights = rng.uniform(1, 2, size=30)
    model = DivisiveClustering(8, scale=False).fit(X, sample_weight=weights)
    rest = DecisionTreeRegressor(max_leaf_nodes=7).fit(X[1:], X[1:], weights[1:])
    assert_array_equal(by_first_row(model.labels_[1:]), by_first_row(rest.apply(X[1:])))
    left = weights[1:] @ (X[1:] - rest.predict(X[1:])) ** 2
    whole = weights[1:] @ (X[1:] - np.average(X[1:], 0, weights[1:])) ** 2
    assert_allclose(
        model.heights_[1:].sum(), (whole - left).sum() / weights.sum(), 1e-11
    )


@pytest.mark.kernel
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "kind", ["noise", "ties", "tails", "rare", "mirrored", "offset", "wide", "bunched"]
)
def test_bounds_on_long_tables_lose_no_best_cut(rng, kind, weighted):
    X = rng.normal(size=(12_000, 5))
    X = {
        "noise": X,
        "ties": X.round() * [1, 1, 1, 1, 0],
        "tails": X / rng.normal(size=X.shape),
        "rare": X * (rng.random(X.shape) < 0.005),
        "mirrored": np.hstack([X, -X]),
        "offset": X + 1e6,
        "wide": np.tanh(X @ rng.normal(size=(5, 35))),
        "bunched": X.round() + 1e-9 * X,
    }[kind]
    weights = rng.lognormal(0, 2, len(X)) if weighted else np.ones(len(X))

    def best_gain(rows):
        w = weights[rows]
        deviations = w[:, None] * (X[rows] - np.average(X[rows], 0, w))
        gains = [0]
        for column in X[rows].T:
            order = column.argsort()
            norms = (deviations[order].cumsum(axis=0)[:-1] ** 2).sum(axis=1)
            part = w[order].cumsum()[:-1]
            cuts = np.diff(column[order]) > 0
            gains.extend((norms / part / (1 - part / w.sum()))[cuts])
        return max(gains) / weights.sum()

    labels = np.zeros(len(X))
    for k in range(2, 5):
        model = DivisiveClustering(k, scale=False)
        model.fit(X, sample_weight=weights if weighted else None)
        best = max(best_gain(labels == label) for label in np.unique(labels))
        assert_allclose(model.heights_[-1], best, rtol=1e-7)
        labels = model.labels_


@pytest.mark.kernel
@pytest.mark.parametrize("kinds", ["xxxx", "xxgxg", "nxxoxxn"])
def test_a_long_table_of_repeats_gives_the_tree_of_its_weights(rng, kinds):
    table, _ = mixed_table(rng, kinds, 600)
    repeats = rng.integers(0, 80, len(table))
    short = DivisiveClustering(25).fit(table, sample_weight=repeats)
    rows = rng.permutation(table.index.repeat(repeats))
    long = DivisiveClustering(25).fit(table.loc[rows])
    assert list(map(str, long.rules_)) == list(map(str, short.rules_))
    assert_allclose(long.heights_, short.heights_, rtol=1e-10)


@pytest.mark.kernel
def test_a_long_table_gives_the_same_bits_in_any_layout(rng):
    X = rng.normal(size=(9000, 7)).astype(np.float32)
    layouts = X, X.astype(float), np.asfortranarray(X), np.c_[X, X * np.nan][:, :7]
    first, *others = (DivisiveClustering(9).fit(table) for table in layouts)
    for model in others:
        assert_array_equal(model.heights_, first.heights_)
        assert_array_equal(model.labels_, first.labels_)


@pytest.mark.parametrize("n", [500, 20_000])
def test_a_few_heavy_rows_far_from_the_others(rng, n):
    X, weights = rng.normal(size=(n, 4)), np.full(n, 1e-60)
    X[1:21] += 1e12
    weights[1:21] = 1
    model = DivisiveClustering(8, scale=False).fit(X, sample_weight=weights)
    alone = DivisiveClustering(8, scale=False).fit(X[1:21] - 1e12)
    assert_allclose(model.heights_, alone.heights_, rtol=1e-10)


@pytest.mark.parametrize("intervals", [None, {"span": (0, 1)}])
@pytest.mark.parametrize("shape", [(300, 4), (20, 200)])
def test_a_far_group_keeps_its_digits(rng, shape, intervals):
    group = rng.integers(4096, size=shape) / 1024
    group[:, 1] += group[:, 0]
    X = np.vstack([np.zeros_like(group), group + 1e12])
    weights = rng.integers(3, size=len(X))
    own = weights[len(group) :]
    model = DivisiveClustering(7, scale=False, intervals=intervals)
    heights = model.fit(X, sample_weight=weights).heights_[1:] * weights.sum()
    model.set_params(n_clusters=6).fit(group, sample_weight=own)
    assert_allclose(heights, model.heights_ * own.sum(), rtol=1e-10)


def test_a_cut_within_a_bin_that_holds_most_rows(rng):
    steps = rng.integers(40, size=300_000)
    above = steps > 30
    X = np.c_[5e-324 * steps, above[:, None] ^ (rng.random((len(steps), 6)) < 0.2)]
    X[::20, 0] = np.where(above[::20], 1, -1)
    fits = [DivisiveClustering(scale=False, n_threads=n).fit(X) for n in (1, 3)]
    assert_array_equal(fits[0].labels_, above)
    assert_array_equal(fits[0].heights_, fits[1].heights_)


def test_a_category_before_the_numbers_of_a_long_table(rng):
    table = pd.DataFrame(rng.normal(size=(12_000, 5))).add_prefix("x")
    table["x1"] += 3 * table["x0"]
    table.insert(0, "kind", rng.choice(["a", "b"], len(table)))
    first, last = (DivisiveClustering(6).fit(t) for t in (table, table.iloc[:, ::-1]))
    assert_allclose(first.heights_, last.heights_, rtol=1e-10)
    assert_array_equal(first.labels_, last.labels_)


def test_a_very_light_category_gains_its_due():
    table = pd.DataFrame({"kind": list("abc"), "x": [0, 0, 1.0]})
    model = DivisiveClustering().fit(table, sample_weight=[1, 0.7, 1e-9])
    assert_allclose(model.heights_, [2], 1e-6)


@pytest.mark.parametrize("light", [1e-40, 1e-320])
def test_a_negligible_category_does_not_hide_the_others(light):
    table = pd.DataFrame({"kind": list("abbcc"), "x": [0, 0, 0, 1.0, 1.0]})
    model = DivisiveClustering().fit(table, sample_weight=[light, 1, 0.3, 0.7, 1])
    assert_allclose(model.heights_, [2])


def test_new_categories_follow_the_heavier_child():
    model = DivisiveClustering().fit(pd.DataFrame({"pet": ["cat", "dog", "dog"]}))
    assert model.predict(pd.DataFrame({"pet": ["eel", None, "cat"]})).tolist() == [
        1,
        1,
        0,
    ]


def test_an_absent_ordinal_level_keeps_its_place():
    def sizes(*values):
        return pd.DataFrame(
            {"size": pd.Categorical(values, ["xs", "s", "l", "xl"], ordered=True)}
        )

    model = DivisiveClustering().fit(sizes("s", "l", "l"))
    assert model.predict(sizes("xs", "xl")).tolist() == [0, 1]
    assert list(map(str, model.rules_)) == ["size ≤ s", "size ≥ l"]


def test_a_cluster_for_every_row():
    X = np.arange(1500.0)[:, None] ** 2
    model = DivisiveClustering(1500, scale=False).fit(X)
    assert_array_equal(model.labels_, np.arange(1500))
    assert is_valid_linkage(model.linkage_matrix_)
    assert model.rules_[3].mask(X).nonzero()[0].tolist() == [3]


def test_values_over_sixty_orders_of_magnitude():
    model = DivisiveClustering(130).fit(3.0 ** np.arange(130)[:, None])
    assert_array_equal(model.labels_, np.arange(130))


def test_too_few_distinct_rows_warn():
    with pytest.warns(ConvergenceWarning, match="only 2 of the 3"):
        model = DivisiveClustering(3).fit([[0, 5], [0, 5], [1, 5], [1, 5]])
    assert model.explained_inertia_.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({"a": [1, "two", 3]}, {}, "row 1, column 'a' is 'two', not a number"),
        ({"a": [1, np.inf, 3], "b": list("xyz")}, {}, "row 1, column 'a' is infinity"),
        ({"a": pd.date_range("2020", periods=3)}, {}, "column 'a' holds datetime64"),
        (
            {"id": np.arange(30).astype(str)},
            {},
            "column 'id' has 30 .* identifies them",
        ),
        ({"a": np.arange(1001).repeat(2).astype(str)}, {}, "1001 categories, over"),
        (
            {"a": [1, 5], "b": [2, 3]},
            {"intervals": {"v": ("a", "b")}},
            "row 1, column 'a' is 5, above",
        ),
        (
            {"a": [1, 5]},
            {"intervals": {"v": ("a", "c")}},
            r"intervals\['v'\] must name two",
        ),
        ({"a": [1, 5]}, {"n_clusters": 3}, "n_clusters=3 is more than n_samples=2"),
    ],
)
def test_bad_input_is_named(table, options, message):
    with pytest.raises(ValueError, match=message):
        DivisiveClustering(**options).fit(pd.DataFrame(table))


def test_ctrl_c(rng):
    X = np.sort(rng.normal(size=(90_000, 2)), axis=1)
    model = DivisiveClustering(50, intervals={"v": (0, 1)})
    assert_interruptible(lambda: model.fit(X))
    assert model.fit(X[:99]).n_clusters_ > 1


def test_follows_scikit_learn():
    assert_follows_scikit_learn(DivisiveClustering())
