"""The actor and the critic in worlds small enough to solve by hand."""

import polars as pl
import pytest
import torch
from support.tables import guide_of, ids, street, walks

from nextstop.models.base import Run
from nextstop.models.nn.actor_critic import THE_END, ActorCritic, Offers, Replay
from nextstop.models.nn.training_loop import seeded


def test_the_critic_converges_to_the_q_of_a_chain():
    """Three states in a row. The first candidate earns 1, 2 and then 5; the second earns 0 and stays."""
    copies, gamma = 128, 0.4
    actions = torch.eye(2).expand(3 * copies, 2, 2)
    offers = Offers(torch.eye(3).repeat(copies, 1), actions, torch.full((3 * copies, 2), 0.5).log())
    rewards = torch.tensor([[1.0, 0], [2, 0], [5, 0]]).repeat(copies, 1)
    with seeded(Run()):
        heads = ActorCritic(3, 2)
        heads.learn(Replay(offers, rewards, torch.tensor([1, 2, THE_END]).repeat(copies)), gamma, 0, 100, Run())
    best = [1 + gamma * (2 + gamma * 5), 2 + gamma * 5, 5]
    q = heads.critic(offers.take(torch.arange(3))).ravel().tolist()
    assert q == pytest.approx([value for each in best for value in (each, gamma * each)], abs=0.05)


@pytest.mark.parametrize(("gamma", "first"), [(0.4, "m"), (0, "t")])
def test_only_a_discount_above_0_passes_over_the_tempting_click(tmp_path, gamma, first):
    """From the station s, 55% go to the trap t and then to the 1-star x; 45% to the museum m and the 5-star y.

    Both t and m get 3 stars. At once t is worth 0.55 × 3 against 0.45 × 3. With γ = 0.4 a click on t leads to
    3.4 and one on m to 5, so always offering t is worth 2.28 and always offering m 2.88.
    """
    visits = walks(*(["stx"] * 11 + ["smy"] * 9) * 100)
    visits = visits.with_columns(rating=pl.col("place_id").replace_strict({"x": 1, "y": 5}, default=3))
    places = street("stxmy").select("place_id")
    guide = guide_of(tmp_path, places, visits, f"trace,gamma={gamma},text=false,epochs=4,reward_epochs=10")
    assert ids(guide.recommend(visited=["s"], k=1)) == [first]
