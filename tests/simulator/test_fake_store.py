"""The fake store's functions are written apart from functions.lua, so they are held against it."""

from runebus.bus.functions import LIBRARY
from runebus.host.deployment import find_deployment
from runebus.testing.simulation.faults import FaultOptions
from runebus.testing.simulation.scenes import play_scenes, scenes_of
from runebus.testing.simulation.world import World


def recorded_run(seed):
    """Each call of a run with its answer, after the commands that had come by then. Redis can't roll back."""
    world, calls, copied = World(find_deployment(), seed, FaultOptions()), [], {}
    world.maybe_roll_back = lambda: None

    def recording(name, function):
        def call(keys, *args):
            for key in (each.commands for each in world.partitions.values()):
                entries = world.data.streams[key].entries
                calls.extend(("xadd", key, entry, None) for entry in entries[copied.get(key, 0) :])
                copied[key] = len(entries)
            alarms = dict(world.data.maps[keys[0]])
            answer = function(keys, *args)
            ticked = alarms, dict(world.data.maps[keys[0]])
            calls.append((name, keys, args, ticked if name == "tick" else answer))
            return answer

        return call

    for name in ("commit", "advance", "resume", "read_headers", "unread", "tick"):
        setattr(world.functions, name, recording(name, getattr(world.functions, name)))
    play_scenes(world, scenes_of(world.deployment))
    return world, calls


async def test_redis_answers_the_calls_of_simulated_runs_as_the_fake_did_and_stores_the_same(redis):
    outcomes = set()
    for seed in range(5):
        await redis.flushall()
        world, calls = recorded_run(seed)
        for name, keys, args, answer in calls:
            if name == "xadd":
                await redis.xadd(keys, args.fields, id=args.id)
            elif name == "tick":
                # Redis has its own clock, so the alarms are compared and those that rang are removed.
                before, after = answer
                stored = await redis.zrange(keys[0], 0, -1, withscores=True)
                assert {stream.decode(): due for stream, due in stored} == before
                for stream in before.keys() - after.keys():
                    await redis.zrem(keys[0], stream)
            else:
                assert await LIBRARY.call(redis, name, keys, *args) == answer, (seed, name)
                if name == "commit":
                    outcomes.add(answer[1] if answer[0] == b"conflict" else answer[0])
        for key, stream in world.data.streams.items():
            assert await redis.xrange(key) == [(entry.id, entry.fields) for entry in stream.entries]
    assert outcomes >= {
        b"committed",
        b"seen",
        b"the store is not what the cache was built on",
        b"the batch does not follow the cursor",
    }
