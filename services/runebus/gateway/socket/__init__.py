"""A player's WebSocket, from the handshake to the last message."""
