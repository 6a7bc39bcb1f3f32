import numpy as np
from race import Heat, Race

import protosom as ps


def one_row(make_table):
    import faiss
    import sklearn.cluster

    X = make_table(5000, 16, np.float32)
    ours = ps.KMeans(256, random_state=0).fit(X)
    centers, row = ours.cluster_centers_, X[:1]
    peer = sklearn.cluster.KMeans(256, init=centers, max_iter=1).fit(centers)
    index = faiss.IndexFlatL2(16)
    index.add(centers)
    return Heat(
        lambda: ours.predict(row),
        {
            "faiss": lambda: index.search(row, 1)[1],
            "scikit-learn": lambda: peer.predict(row),
        },
        lambda label: float(np.linalg.norm(row - centers[np.ravel(label)])),
        calls=5000,
    )


RACES = [Race("`predict` of one row, 256×16", 2, "distance", one_row)]
