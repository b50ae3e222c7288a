"""The bundled services. They use `runebus.extension` as a studio's would, and nothing else imports them."""
