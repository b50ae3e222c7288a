"""Inboxes' part in the simulator. The other services' scenes fill them too."""

from runebus.testing import Scene, Scenes, Script
from runebus_contracts import notifications
from runebus_contracts.players import stream_of


def _use_an_inbox(scene: Scene) -> Script:
    player, sender = scene.pick_players(2)
    inbox = stream_of(player, notifications.KIND)
    for _ in range(scene.random.randint(1, 4)):
        topic = scene.random.choice([None, "clan", "raid"])
        notice = notifications.Notice("clan", "{sender} calls you.", topic=topic, sender=sender)
        yield scene.send(inbox, notifications.Notify(notice), actor=scene.operator)
        if topic and scene.happens(0.4):
            yield scene.send(inbox, notifications.EndNotification(topic), actor=scene.operator)
        if numbers := tuple(each.added.number for each in scene.state(inbox).entries)[-2:]:
            command = (
                notifications.ReadNotifications if scene.happens(0.7) else notifications.DismissNotifications
            )
            yield scene.send(inbox, command(numbers), actor=player)


SCENES = Scenes({_use_an_inbox: 0.5})
