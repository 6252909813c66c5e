import numpy as np

from romme_env import load_rules
from romme_env.players.expert_weights import WEIGHT_NAMES, tuned_weights
from romme_lab.tune_expert import tune


def test_tuning_unlearns_a_bad_weight():
    is_bad = np.isin(WEIGHT_NAMES, ["pickup", "pickup_melding"])
    weights = np.where(is_bad, 0, tuned_weights("classic"))  # takes almost any card
    assert tune(load_rules("classic"), weights, 3, 0)[WEIGHT_NAMES.index("pickup")] > 0.2
