"""The rows, with the headline first."""

from tools.benchmarks.real_play.rows import bots, crowd, gateway, idle, lobby, move, page, readers, spectators

ROWS = {
    each.ROW.name: each.ROW for each in (move, page, readers, lobby, spectators, crowd, bots, gateway, idle)
}
