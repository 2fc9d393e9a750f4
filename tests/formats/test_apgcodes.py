"""Tests of apgcodes with several states. The Generations codes are those that lifelib 2.5.6 gives."""

import pytest

from lifeloom import CustomLifeException, Pattern, load


@pytest.mark.parametrize(
    ("rule", "code", "cells"),
    [
        ("/2/3", "xq1_03_3", "BA$BA!"),
        ("345/2/4", "xq1_112_66c_224", "2A$2BA$2CB$2.C!"),
        ("345/34/6", "xp8_067_69_41_21", ".BA$C2A$D2A$.E!"),
        ("345/34/6", "xs4_33", "2A$2A!"),
        ("12/2-a/5", "xq6_017_22_2", ".2A$CDA$2.A!"),
    ],
)
def test_generations_are_encoded_as_on_catagolue(rule, code, cells):
    pattern = Pattern.loads(cells, rule=rule)
    assert Pattern.load(code, rule=rule) == pattern
    assert pattern.after(1).rotate().outcome().apgcode == code


@pytest.mark.parametrize("rule", ["/2/256", "R2,C256,M0,S2..3,B3..3,NM"])
def test_the_first_dying_state_has_the_greatest_count(rule):
    """253 states are left after state 2, which is 11111101 in binary."""
    assert Pattern.load("xp1_1_6_2_0_2_2_2_2_2_2", rule=rule).states()[:, 2].tolist() == [1, 2, 255]


def test_a_table_has_a_layer_for_each_bit_of_a_state():
    assert Pattern.load("xp1_5_6", rule="WireWorld").states()[:, 2].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "code", ["xq1_3_3", "xq1_1_0_2", "xq1_1_2_0_2", "xq1_1_2" + "_0" * 7 + "_2"]
)
def test_a_state_that_the_rule_lacks_is_refused(code):
    with pytest.raises(CustomLifeException, match="encodes a state that 345/2/4 lacks"):
        load(code, rule="Star Wars")
