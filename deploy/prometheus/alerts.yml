# Every process reports the store's own figures, so those are reduced with max.
groups:
  - name: runebus
    rules:
      - alert: RunebusAbsent
        expr: absent(runebus_store_up)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No Runebus process is being scraped.
      - alert: RunebusStoreAway
        expr: runebus_store_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A process can't reach Redis. It resumes by itself when Redis is back.
      - alert: RunebusPartitionUnserved
        expr: max by (duty, partition) (runebus_served) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No process holds this partition. Start its service.
      - alert: RunebusLagging
        expr: max by (duty, partition) (runebus_lag_seconds) > 30
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Entries wait for over 30 s. Add workers, or partitions.
      - alert: RunebusDutyUnhealthy
        expr: runebus_duty_healthy == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A duty isn't reading. The process's log says why.
      - alert: RunebusSubscriberRestarting
        expr: sum by (duty) (rate(runebus_subscriber_restarts_total[5m])) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A subscriber keeps failing. The process's log says why.
      - alert: RunebusDeadLetters
        expr: max(runebus_dead_letters) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The server failed on a command. See runebus status.
      - alert: RunebusSagaStuck
        expr: max(runebus_stuck_sagas) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A purchase or a settlement is stuck. See runebus status.
      - alert: RunebusStoreUnsafe
        expr: max(runebus_store_warnings) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Redis could lose data. runebus status says how.
      - alert: RunebusStoreFilling
        expr: max(runebus_store_memory_bytes / (runebus_store_max_memory_bytes > 0)) > 0.8
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Redis is over 80% full, and refuses commands at 100%. Is the archive running?
