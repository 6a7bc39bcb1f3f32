"""Breiman's waveforms: their map, its three classes, and a twisted map diagnosed."""

import pandas as pd
from _common import command_line, save

import protosom as ps
from protosom import plot, quality

out = command_line(__doc__).parse_args().out
X, y = ps.datasets.make_waveform(5000, random_state=0)
mixes = {0: "early and middle", 1: "middle and late", 2: "early and late"}
mix = pd.Series(y, name="Mix of waves").map(mixes)

model = ps.SuperClasses(3, method="ward", som=ps.SOM((6, 9)), scale=False).fit(X)
print(model.crosstab(mix), quality.assess(model, X).verdict, sep="\n")
save(plot.profiles(model), out / "waveform-map.png")
save(plot.unfolding(model, X), out / "waveform-plane.png")
save(plot.external_map(model, mix), out / "waveform-mixes.png")

# Turn the right half of the map upside down, and train on with too small a radius.
start = model.som_.prototypes_.reshape(6, 9, -1).copy()
start[:, 5:] = start[::-1, 5:]
twisted = ps.SOM(init=start, sigma=0.7).fit(X)
found = quality.assess(twisted, X)
print("", found.verdict, *found.advice, sep="\n")
save(plot.pca_plane(twisted, X, model.labels_), out / "waveform-twisted.png")
save(plot.anomalies(twisted, X), out / "waveform-anomalies.png")
