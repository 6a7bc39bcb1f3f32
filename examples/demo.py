"""Dietary patterns of US women: a weighted survey table in, explained classes out."""

import protosom as ps

ps.show_config()
diet = ps.datasets.load_diet()
model = ps.SuperClasses().fit(diet.data, sample_weight=diet.weight)
print(f"\n{model.summary()}\n\n{model.crosstab(diet.group)}")
