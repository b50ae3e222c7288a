"""The wire: envelopes, records, the services' messages, error codes, key names and limits."""
