"""The service's load, in the simulator and in a storm. The same players win matches in other scenes."""

from clans import messages as m
from clans.clan import Clan
from clans.membership import Membership
from clans.reactions import membership_of
from runebus.testing import Scene, Scenes, Script


def found_rival_clans(scene: Scene) -> Script:
    clans = [scene.new_stream("clan") for _ in range(2)]
    for clan, founder in zip(clans, scene.pick_players(2), strict=True):
        if scene.state(membership_of(founder)).stay:
            yield scene.send(membership_of(founder), m.Leave(), actor=founder)
            yield scene.wait(0, 0.5)
        yield scene.send(clan, m.Found("The Rivals"), actor=founder)
    # A player asks to join both at once.
    for player in scene.pick_players(2):
        for clan in clans:
            scene.start(join(scene, player, clan))
    yield scene.wait(1, 20)
    if scene.happens(0.3):
        yield scene.send(clans[0], m.Rename("The Friends"), actor=scene.operator)


def join(scene: Scene, player: str, clan: str) -> Script:
    yield scene.send(clan, m.Join(), actor=player)
    if scene.happens(0.4):
        yield scene.wait(0, 2)
        yield scene.send(membership_of(player), m.Leave(), actor=player)


def unfinished(stream: str, state: Clan | Membership) -> str | None:
    if isinstance(state, Clan):
        return "still has an applicant" if state.applicants else None
    return "is still leaving a clan" if state.leaving else None


SCENES = Scenes({found_rival_clans: 5}, unfinished=unfinished)
