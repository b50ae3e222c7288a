# The first two fire when there is no verdict to be had. The others only pass on the verdict that
# `runebus status` and the console show. Every process reports it, so it is reduced with max.
groups:
  - name: runebus
    rules:
      - alert: RunebusAbsent
        expr: absent(runebus_store_up)
        labels: {severity: critical}
        annotations:
          summary: No Runebus process is being scraped.
      - alert: RunebusStoreAway
        expr: runebus_store_up == 0
        labels: {severity: critical}
        annotations:
          summary: A process can't reach Redis. It resumes by itself when Redis is back.
      - alert: RunebusServiceDown
        expr: max by (name) (runebus_problem{cause="down"})
        labels: {severity: critical}
        annotations:
          summary: "No process runs {{ $labels.name }}. Start it."
      - alert: RunebusDutyUnhealthy
        expr: max by (name) (runebus_problem{cause="unhealthy"})
        labels: {severity: warning}
        annotations:
          summary: "A process of {{ $labels.name }} can't do its work. Its log says why."
      - alert: RunebusLagging
        expr: max by (name) (runebus_problem{cause="lagging"})
        labels: {severity: warning}
        annotations:
          summary: "Work waits over 30 s for {{ $labels.name }}. Add workers, or partitions."
      - alert: RunebusSagaStuck
        expr: max by (name) (runebus_problem{cause="stuck"})
        labels: {severity: critical}
        annotations:
          summary: "A purchase or a settlement is stuck in {{ $labels.name }}. See runebus status."
      - alert: RunebusDeadLetters
        expr: max by (name) (runebus_problem{cause="dead_letters"})
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} failed on a command. See runebus dead-letters list."
      - alert: RunebusStoreUnsafe
        expr: max by (name) (runebus_problem{cause="unsafe"})
        labels: {severity: warning}
        annotations:
          summary: Redis or the archive could lose data. runebus status says how.
      - alert: RunebusStoreFilling
        expr: max by (name) (runebus_problem{cause="filling"})
        labels: {severity: critical}
        annotations:
          summary: Redis is at least 80% full, and refuses commands at 100%. Is the archive running?
