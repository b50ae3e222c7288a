#!/bin/sh
# /data is for the embedded server. A store elsewhere outlives this container, so its archive must not default to it.
case "${RUNEBUS_REDIS:+ --redis} $*" in
*" --redis"*) [ "$RUNEBUS_DATA" != /data ] || unset RUNEBUS_DATA ;;
esac
exec runebus "$@"
