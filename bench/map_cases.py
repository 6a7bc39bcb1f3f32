"""Healthy maps of many tables, and the same maps spoiled in known ways."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import tables
from sklearn import datasets

import protosom as ps


def standardised(X):
    X = np.asarray(X, float)
    X = X[:, np.nanstd(X, axis=0) > 0]
    return (X - np.nanmean(X, axis=0)) / np.nanstd(X, axis=0)


def reference(name):
    return pd.read_csv(Path(os.environ["PROTOSOM_REFERENCE_DATA"]) / f"{name}.csv")


def blobs(k, p, seed):
    return datasets.make_blobs(1500, p, centers=k, random_state=seed)[0]


def tuning_tables():
    """The tables on which the thresholds were chosen."""
    rng = np.random.default_rng(0)
    markers = ["CD8", "TCRgd", "TCRb", "NK1_1", "CD4", "CD19", "CD3"]
    return {
        "waveform": ps.datasets.make_waveform(2000, random_state=0)[0],
        "diet": standardised(ps.datasets.load_diet().data),
        "cytometry": np.arcsinh(
            reference("flow_cytometry_68983")[markers].values / 150
        ),
        "stations": reference("china_temp_monthly_mean").values[:, 6:].astype(float),
        "penguins": standardised(reference("penguins").filter(regex="_mm|_g")),
        "digits": datasets.load_digits().data,
        "square": rng.random((3000, 2)),
        **{f"{k} blobs in {p}-D": blobs(k, p, 0) for k, p in [(6, 5), (3, 8), (4, 3)]},
        "iris": datasets.load_iris().data,
        "wines": standardised(reference("wines_italy").select_dtypes("number")),
        "vowels": reference("vowel_train").drop(columns="y").values,
        "diabetes": standardised(reference("pima_diabetes").select_dtypes("number")),
        "tumours": standardised(datasets.load_breast_cancer().data),
        "towns": standardised(reference("gironde").select_dtypes("number")),
        "groups": tables.groups(5000, 16),
        "noise": tables.noise(3000, 6),
    }


def held_out_tables():
    """Tables on which no threshold was fitted."""
    votes = reference("house_votes_84").iloc[:, 1:]
    return {
        "votes": pd.get_dummies(votes, drop_first=True).to_numpy(float),
        "soybeans": standardised(reference("soybean").select_dtypes("number")),
        "quarters": reference("china_temp_quarterly").iloc[:, 3:].to_numpy(float),
        "Mackey-Glass": reference("mackey_glass").to_numpy(),
        "spirals": reference("two_spirals_train").to_numpy()[:, :2],
        "patients": datasets.load_diabetes().data,
        "protein": standardised(reference("protein").select_dtypes("number")),
        **{f"{k} blobs in {p}-D": blobs(k, p, 1) for k, p in [(3, 4), (5, 2), (9, 12)]},
    }


def blob_tables():
    """Round groups with gaps between them, which no single sheet fits."""
    return {
        f"{k} blobs in {p}-D": blobs(k, p, 10 * k + p)
        for k in (2, 3, 4, 6, 10)
        for p in (2, 3, 5, 10)
    }


def healthy(X):
    """Maps from the principal plane, with the default schedule."""
    default = min(5 * len(X) ** 0.5, 400)
    for n_units in (max(20, int(default / 3)), int(default)):
        for topology in ("rectangular", "hexagonal"):
            for algorithm in ("batch", "online"):
                som = ps.SOM(n_units, topology=topology, algorithm=algorithm)
                yield som.set_params(random_state=0).fit(X)


def rearranged(som, rearrange):
    sheet = som.prototypes_.reshape(*som.grid_.shape, -1).copy()
    rearrange(sheet)
    return ps.SOM.from_prototypes(sheet, som.grid_.shape, topology=som.topology)


def mirror_half(sheet):
    half = sheet.shape[1] // 2
    sheet[:, half:] = sheet[::-1, half:].copy()


def cut_and_swap(sheet):
    sheet[:] = np.roll(sheet, sheet.shape[1] // 2, axis=1)


def swap_corners(sheet):
    rows, cols = (max(1, side // 4) for side in sheet.shape[:2])
    first, last = sheet[:rows, :cols], sheet[-rows:, -cols:]
    first[:], last[:] = last.copy(), first.copy()


def shuffle(sheet):
    np.random.default_rng(0).shuffle(sheet.reshape(-1, sheet.shape[2]))


def retrained(som, X, init, sigma):
    options = {"topology": som.topology, "algorithm": som.algorithm, "random_state": 0}
    return ps.SOM(som.grid_.shape, init=init, sigma=sigma, **options).fit(X)


def variants(som, X):
    """The map and a sibling, then four rearranged maps and two badly trained ones."""
    mirrored = rearranged(som, mirror_half)
    return {
        "healthy": som,
        "random start": retrained(som, X, "sample", None),
        "half mirrored": mirrored,
        "halves swapped": rearranged(som, cut_and_swap),
        "corners swapped": rearranged(som, swap_corners),
        "shuffled": rearranged(som, shuffle),
        "trained twisted": retrained(som, X, mirrored.prototypes_, (1, 0.5)),
        "trained unordered": retrained(som, X, "sample", 0.5),
    }
