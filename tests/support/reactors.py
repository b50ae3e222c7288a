from runebus.bus.service import Service


def duty_of(bus, reactor):
    (duty,) = Service(reactor.name, [], lambda bus: [], reactors=[reactor]).duties(bus)
    return duty
