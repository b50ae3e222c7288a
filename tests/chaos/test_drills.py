from tools.chaos.drills import spins


def test_a_process_spins_if_it_never_rests_in_an_outages_second_half():
    assert spins([0.3] * 12)
    assert spins([0.0] * 5 + [0.9] * 7)


def test_a_backlog_or_a_burst_of_upkeep_is_no_spin():
    assert not spins([0.9] * 8 + [0.02] * 4)
    assert not spins([0.02] * 9 + [0.9] * 3)
